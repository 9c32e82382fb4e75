# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
%YAML 1.2
---
$id: http://devicetree.org/schemas/perf/example,bus-pmu.yaml#
$schema: http://devicetree.org/meta-schemas/core.yaml#

title: Example bus monitor

maintainers:
  - armpmu project <armpmu@example.org>

description:
  An imaginary block with four 32-bit counters of bus traffic. It exists as a
  QEMU model, to show how a PMU is described.

properties:
  compatible:
    const: example,bus-pmu

  reg:
    maxItems: 1

  interrupts:
    description: High while an enabled overflow flag is set.
    maxItems: 1

required:
  - compatible
  - reg

additionalProperties: false

examples:
  - |
    #include <dt-bindings/interrupt-controller/arm-gic.h>

    pmu@c500000 {
        compatible = "example,bus-pmu";
        reg = <0xc500000 0x1000>;
        interrupts = <GIC_SPI 132 IRQ_TYPE_LEVEL_HIGH>;
    };
