# SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause)
%YAML 1.2
---
$id: http://devicetree.org/schemas/reserved-memory/pagetrail,flight-recorder.yaml#
$schema: http://devicetree.org/meta-schemas/core.yaml#

title: Memory for pagetrail's flight recorder

maintainers:
  - The pagetrail project <root@localhost>

description:
  A child of /reserved-memory in which pagetrail.ko keeps two snapshots of its
  counters, so that they can be read after a panic or a warm reset. The memory
  must have the same address at every boot, and neither the firmware nor the
  bootloader may write to it.

properties:
  compatible:
    const: pagetrail,flight-recorder

  reg:
    description: Whole pages, from 16 KiB to 16 MiB.
    maxItems: 1

  no-map:
    description:
      The module maps the memory uncached, so the kernel must have no cached
      mapping of it.
    type: boolean

required:
  - compatible
  - reg
  - no-map

additionalProperties: false

examples:
  - |
    reserved-memory {
        #address-cells = <1>;
        #size-cells = <1>;
        ranges;

        flight-recorder@47f00000 {
            compatible = "pagetrail,flight-recorder";
            reg = <0x47f00000 0x100000>;
            no-map;
        };
    };
