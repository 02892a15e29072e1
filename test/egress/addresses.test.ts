import { expect, test } from "vitest";
import { PUBLIC_ADDRESS, world } from "./world.ts";

// The resolver and the dialer are stubs: whatever address is asked for, the connection goes to the test's own server.

const NOT_PUBLIC = `
  127.0.0.1 0.0.0.0 10.0.0.5 172.16.0.1 192.168.1.1 100.64.0.1 169.254.169.254 168.63.129.16 224.0.0.1 255.255.255.255
  ::1 :: fe80::1 fd00:ec2::254 ::ffff:10.0.0.5 ::ffff:a9fe:a9fe ::a00:5 64:ff9b::a00:5 2002:a00:5::1`
  .trim()
  .split(/\s+/);

test("a name that resolves to an address which is not public is refused, unless that is listed", async () => {
  let answer = [];
  const egress = [{ host: "http://docs.test" }, { host: "http://inside.test", addresses: ["0.0.0.0/0", "::/0"] }];
  const { via, dialled } = await world(egress, { answers: () => answer });
  for (const address of [...NOT_PUBLIC, "0x7f.1", "2130706433", "0177.0.0.1", "other.test"]) {
    answer = [PUBLIC_ADDRESS, address];
    expect([address, (await via("http://docs.test/")).status]).toEqual([address, 403]);
  }
  expect(dialled).toEqual([]);
  for (const address of NOT_PUBLIC) {
    answer = [address];
    expect([address, (await via("http://inside.test/")).status]).toEqual([address, 200]);
  }
});

test("listed addresses are the only ones", async () => {
  const answers = (name) => [{ a: "::ffff:10.1.2.3", b: "10.2.0.1", c: PUBLIC_ADDRESS }[name[0]]];
  const { via, dialled } = await world([{ host: "http://*.corp.test", addresses: ["10.1.0.0/16"] }], { answers });
  for (const name of "abc") await via(`http://${name}.corp.test/`);
  expect(dialled).toEqual(["10.1.2.3"]);
});

test("an address is listed by being the host, in any spelling, and localhost is loopback alone", async () => {
  const egress = [{ host: "http://10.0.0.5" }, { host: "http://localhost:3000" }];
  const { via, dialled, resolved } = await world(egress, { answers: () => ["10.0.0.9"] });
  for (const host of ["0x7f.1", "2852039166", "[::ffff:a9fe:a9fe]", "10.0.0.6", "localhost:3000"])
    expect([host, (await via(`http://${host}/`)).status]).toEqual([host, 403]);
  await via("http://0xa.5/");
  expect([dialled, resolved]).toEqual([["10.0.0.5"], ["localhost"]]);
});

test("the address that was checked is the one dialled, though the name's next answer differs", async () => {
  const turns = [PUBLIC_ADDRESS, "10.0.0.5"];
  const { via, dialled } = await world([{ host: "http://docs.test" }], { answers: () => [turns.shift()] });
  expect([(await via("http://docs.test/")).status, (await via("http://docs.test/")).status]).toEqual([200, 403]);
  expect([dialled, turns]).toEqual([[PUBLIC_ADDRESS], []]);
});
