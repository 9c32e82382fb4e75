# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
%YAML 1.2
---
$id: http://devicetree.org/schemas/perf/brcm,bcm2835-axiperf.yaml#
$schema: http://devicetree.org/meta-schemas/core.yaml#

title: AXI monitors of the Broadcom BCM2835, BCM2711 and BCM2712

maintainers:
  - armpmu project <armpmu@example.org>

description:
  Two blocks that count transfers and waits on the SoC's buses, each on three
  buses at a time. Neither has an interrupt. The node is that of the Raspberry
  Pi's own device trees.

properties:
  compatible:
    enum:
      - brcm,bcm2711-axiperf
      - brcm,bcm2712-axiperf
      - brcm,bcm2835-axiperf

  reg:
    minItems: 1
    items:
      - description: The system monitor
      - description: The VPU's monitor, which the Arm cannot reach itself

  firmware:
    $ref: /schemas/types.yaml#/definitions/phandle
    description: The firmware whose mailbox reaches the VPU's monitor.

required:
  - compatible
  - reg

additionalProperties: false

examples:
  - |
    pmu@7e009800 {
        compatible = "brcm,bcm2711-axiperf";
        reg = <0x7e009800 0x100>,
              <0x7ee08000 0x100>;
        firmware = <&firmware>;
    };
