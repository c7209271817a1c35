# SPDX-License-Identifier: GPL-2.0
import os
import sys
import time


def read_page(fd):
    return os.pread(fd, 4096, 0)


def load_settings():
    fd = os.open(sys.argv[1], os.O_RDONLY)
    end = time.monotonic() + 2
    while time.monotonic() < end:
        read_page(fd)


load_settings()
