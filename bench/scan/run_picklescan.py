"""Prints picklescan's verdict on each file, and the time that it took, as JSON."""

import json
import logging
import sys
import time

from picklescan.scanner import SafetyLevel, scan_file_path


def verdict(path: str) -> str:
    try:
        result = scan_file_path(path)
    except Exception:  # noqa: BLE001 - any crash is a verdict to count
        return "not scanned"
    levels = {found.safety for found in result.globals}
    if SafetyLevel.Dangerous in levels:
        return "dangerous"
    if SafetyLevel.Suspicious in levels:
        return "suspicious"
    return "not scanned" if result.scan_err else "clean"


def timed(path: str) -> dict[str, object]:
    start = time.perf_counter()
    return {"verdict": verdict(path), "ms": (time.perf_counter() - start) * 1000}


if __name__ == "__main__":
    logging.disable()
    print(json.dumps([timed(path) for path in sys.argv[1:]]))
