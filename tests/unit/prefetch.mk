# SPDX-License-Identifier: GPL-2.0
#
# For read-pack.py.

UNIT_PACKAGES += python3-cbor2
