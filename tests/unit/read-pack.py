# SPDX-License-Identifier: GPL-2.0
"""Checks the pack on standard input as Android does, with another CBOR library, and lists it."""
import sys
import uuid
import zlib

import cbor2

data = sys.stdin.buffer.read()
pack = cbor2.loads(data)
header, inner = pack["header"], pack["inner"]
assert cbor2.dumps(pack) == data
assert list(pack) == ["header", "inner"]
assert list(header) == ["magic", "major_number", "minor_number", "date", "digest"]
assert list(header["date"]) == ["secs_since_epoch", "nanos_since_epoch"]
assert list(inner) == ["filesystems", "inode_map", "records"]
assert bytes(header["magic"]) == uuid.UUID("10543cb8-60db-4945-a1d5-dea7d23b0549").bytes
assert (header["major_number"], header["minor_number"]) == (0, 1)
digest, header["digest"] = header["digest"], 0
assert zlib.crc32(cbor2.dumps(pack)) == digest

files, devices = inner["inode_map"]["map"], inner["filesystems"]["map"]
assert list(files) == sorted({record["file_id"] for record in inner["records"]})
assert list(devices) == sorted({file["device_number"] for file in files.values()})
for record in inner["records"]:
    file = files[record["file_id"]]
    assert list(file) == ["inode_number", "file_size", "paths", "device_number"]
    assert list(record) == ["file_id", "offset", "length", "timestamp"]
    print(*file["paths"], file["device_number"], record["offset"], record["length"])
