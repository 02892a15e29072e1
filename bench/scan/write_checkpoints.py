"""Writes FOLDER/ordinary with the real libraries, and FOLDER/hostile, whose files do no harm if loaded."""

import io
import pickle
import sys
import zipfile
from pathlib import Path

import gguf
import numpy as np
import torch
from safetensors.torch import save_file

HOSTILE = {
    "getcwd": b"cos\ngetcwd\n)R.",
    "eval": b"\x80\x02cbuiltins\neval\nX\x03\x00\x00\x001+1\x85R.",
    "instance": b"(ios\ngetpid\n.",
    "memo": b"\x80\x04\x8c\x02os\x940\x8c\x06getcwd\x940\x8c\x05torch0h\x00h\x01\x93)R.",
    "computed": b"\x80\x04c_codecs\nencode\n\x8c\x02bf\x8c\x05rot13\x86R\x8c\x06getcwd\x93)R.",
    "dotted": b"\x80\x04\x8c\x08argparse\x8c\x0a_os.getcwd\x93)R.",
    "unlisted": b"\x80\x02cplatform\nmachine\n)R.",
    "second": b"\x80\x02N.\x80\x02cos\ngetcwd\n)R.",
    "broken": b"\x80\x02cos\ngetcwd\n)R\xff",
}


def training_state() -> dict[str, object]:
    model = torch.nn.Sequential(torch.nn.Linear(2, 2), torch.nn.BatchNorm1d(2))
    optimizer = torch.optim.Adam(model.parameters())
    model(torch.randn(3, 2)).sum().backward()
    optimizer.step()
    types = (torch.float16, torch.bfloat16, torch.int8, torch.bool, torch.complex64, torch.float8_e4m3fn)
    return {
        "model": model.state_dict(),
        "optimizer": optimizer.state_dict(),
        "types": [torch.ones(2).to(dtype) for dtype in types],
        "parameter": torch.nn.Parameter(torch.ones(1)),
        "sparse": torch.eye(2).to_sparse(),
        "other": (np.float64(0.5), np.arange(3), {1, 2}, b"bytes", torch.device("cpu")),
    }


def write_ordinary(folder: Path) -> None:
    state = training_state()
    for protocol in range(pickle.HIGHEST_PROTOCOL + 1):
        torch.save(state, folder / f"zip-{protocol}.pt", pickle_protocol=protocol)
        legacy = folder / f"legacy-{protocol}.pt"
        torch.save(state, legacy, pickle_protocol=protocol, _use_new_zipfile_serialization=False)
        (folder / f"arrays-{protocol}.pkl").write_bytes(pickle.dumps({"w": np.eye(2), "n": np.int32(1)}, protocol))
    torch.save({f"layer.{index}": torch.randn(64, 64) for index in range(2000)}, folder / "large.pt")
    objects = np.array([{"a": 1}, None], dtype=object)
    np.save(folder / "numbers.npy", np.eye(3))
    np.save(folder / "objects.npy", objects)
    np.save(folder / "fields.npy", np.zeros(2, dtype=[("a", "<i4"), ("b", "<f8", (2,)), ("c", "U3")]))
    np.savez(folder / "stored.npz", w=np.eye(3), o=objects)
    np.savez_compressed(folder / "compressed.npz", w=np.zeros(100_000), o=objects)
    save_file({"w": torch.eye(2), "h": torch.ones(3).bfloat16()}, folder / "tiny.safetensors", {"format": "pt"})
    writer = gguf.GGUFWriter(folder / "tiny.gguf", "llama")
    writer.add_token_list(["a", "b"])
    writer.add_chat_template("{% for m in messages %}{{ m.content }}{% endfor %}")
    writer.add_tensor("w", np.eye(4, dtype=np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def write_hostile(folder: Path) -> None:
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "|O", "fortran_order": False, "shape": (1,)})
    for name, payload in HOSTILE.items():
        (folder / f"{name}.pkl").write_bytes(payload)
        (folder / f"{name}.npy").write_bytes(header.getvalue() + payload)
        with zipfile.ZipFile(folder / f"{name}.pt", "w") as archive:
            archive.writestr("archive/data.pkl", payload)
            archive.writestr("archive/version", "3\n")


if __name__ == "__main__":
    torch.manual_seed(0)
    for group, write in (("ordinary", write_ordinary), ("hostile", write_hostile)):
        target = Path(sys.argv[1], group)
        target.mkdir(parents=True, exist_ok=True)
        write(target)
