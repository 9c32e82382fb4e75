# SPDX-License-Identifier: GPL-2.0
"""Device tree source that lets a virt board sleep."""

#: Its alarm ends suspend-to-idle.
RTC = """&soc { rtc@9010000 {
    compatible = "arm,pl031", "arm,primecell";
    reg = <0x9010000 0x1000>;
    interrupts = <0 2 4>;
    clocks = <&clock>;
    clock-names = "apb_pclk";
}; };"""


def deep_idle(cpus: int) -> str:
    """An idle state in which a CPU loses power, for that many CPUs."""
    return """
&cpus {
    idle-states {
        entry-method = "psci";
        cpu_off: cpu-off {
            compatible = "arm,idle-state";
            arm,psci-suspend-param = <0x10000>;
            entry-latency-us = <10>;
            exit-latency-us = <10>;
            min-residency-us = <100>;
        };
    };
};
""" + "".join(f"&cpu{cpu} {{ cpu-idle-states = <&cpu_off>; }};\n" for cpu in range(cpus))
