# SPDX-License-Identifier: GPL-2.0
"""The system PMUs on their models: the system_* selftests, the real perf, and mainline beside."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from lab.base import tap
from lab.machine import boot, harsh
from lab.machine.boot import Boot
from lab.suites import Case, beside_mainline, selftests, tap_case
from lab.suites.cpu import DEEP_IDLE, ONE_OF_TWO

#: A nanosecond is an instruction, and idle time takes none of the host's.
SKIP_IDLE = ("-icount", "shift=0,sleep=off")

#: What mainline's drivers get right too, and so what proves the models.
COMMON_TESTS = ("bursts_across_wraps", "only_while_enabled", "loads_reach_memory",
                "cycles_follow_the_clock", "picks_its_ids")

FITS, TOO_BIG = "256K 100", "8M 4"
MEMWALK_LINES = {FITS: 100 * 256 * 1024 // 32, TOO_BIG: 4 * 8 * 1024 * 1024 // 32}
AGREEMENT = 0.02

SUPPLY = "0xc600000"
KEXEC = "go-down-counting kexec"

#: Counts by workload and event.
Counts = dict[tuple[str, str], float]


class Machine(NamedTuple):
    board: str
    #: The selftests' variants that it has.
    kinds: tuple[str, ...]
    #: Tests that cannot apply to it.
    without: tuple[str, ...] = ()
    #: Events for the real perf to count while memwalk runs.
    events: tuple[str, ...] = ()
    #: If any, the only tests to run: another machine runs the rest on the same backend.
    only: tuple[str, ...] = ()
    #: The variant whose line gets stuck. The kernel takes 100,000 interrupts to give up on one.
    stuck: str = ""
    dts: str = ""
    qemu_args: tuple[str, ...] = ()
    #: Only the first comes online.
    cpus: int = 1


def _device(options: str) -> tuple[str, str]:
    return "-device", options


def _ddr_node(address: int, spi: int, soc: str) -> str:
    return (f'ddr-pmu@{address:x} {{ compatible = "fsl,{soc}-ddr-pmu"; reg = <{address} 0x1000>;'
            f" interrupts = <GIC_SPI {spi} IRQ_TYPE_LEVEL_HIGH>; }};")


def _pmcg_node(address: int, spi: int) -> str:
    return (f'pmu@{address:x} {{ compatible = "arm,smmu-v3-pmcg"; reg = <{address} 0x1000>;'
            f" interrupts = <GIC_SPI {spi} IRQ_TYPE_EDGE_RISING>; }};")


DRREQ, DRHIT = L2_EVENTS = ("l2x0/drreq/", "l2x0/drhit/")
EXACT = ("bursts_across_wraps", "exact_at_the_top_rate", "loss_is_logged",
         "twins_read_the_same")
SUSPENDS = ("count_outlasts_suspend", "unused_block_is_not_touched")

MACHINES = {
    "virt-a15": Machine("virt-a15", ("l2x0", "cci400"), stuck="cci400",
                        events=(*L2_EVENTS, "CCI_400_r1/si_rrq_hs_any,source=0/")),
    # Its L2 keeps the interrupt from non-secure code. Its tree lists four CPUs, so a lone one
    # cannot interrupt itself, which the log line needs; STRICT tests that on the same kind of L2.
    "vexpress-a9": Machine("vexpress-a9", ("l2x0",), events=L2_EVENTS, only=EXACT,
                           without=("loss_is_logged",)),
    # No firmware suspends it, and a lone CPU of its four could not interrupt itself.
    "sabrelite": Machine("sabrelite", ("l2x0",), SUSPENDS, L2_EVENTS, cpus=2),
    "imx8mp-evk": Machine("imx8mp-evk", ("ddr0",), events=(
        "imx8_ddr0/axid-read/", "imx8_ddr0/axid-write/", "imx8_ddr0/read-cycles/")),
    "virt-vhe": Machine("virt-vhe", ("cci5xx", "cspmu0", "cspmu1", "ddr0", "pmcg"),
                        events=("CCI_550/si_rrq_hs_arvalid,source=0/", "arm_cspmu_1/event=2/",
                                "imx8_ddr0/axid-read/", "smmuv3_pmcg_c300/transaction/")),
    "virt-nvhe": Machine("virt-nvhe", ("cci5xx",), only=EXACT),
    "l220": Machine("virt-a15", ("l2x0",), only=EXACT,
                    dts='&l2 { compatible = "arm,l220-cache"; /delete-property/ interrupts; };',
                    qemu_args=("-set", "device.l2x0.part=220")),
    "other-parts": Machine(
        "virt-el1", ("cci400", "ddr0", "ddr1", "ddr2", "pmcg", "pmcg_one_filter"),
        # The counters of these DDR parts wrap.
        without=("loss_is_logged",),
        only=(*EXACT, "picks_its_ids", "two_filter_values_in_a_group_are_refused",
              "two_filter_values_take_turns", "instances_count_side_by_side"),
        dts=f"""&soc {{
            cci@c090000 {{
                compatible = "arm,cci-400";
                reg = <0xc090000 0x1000>;
                #address-cells = <1>;
                #size-cells = <1>;
                ranges = <0 0xc090000 0x10000>;
                pmu@9000 {{
                    compatible = "arm,cci-400-pmu,r0";
                    reg = <0x9000 0x5000>;
                    interrupts = <0 113 4>, <0 114 4>, <0 115 4>, <0 116 4>, <0 117 4>;
                }};
            }};
            {_pmcg_node(0xc300000, 131)} {_pmcg_node(0xc320000, 132)}
            {_ddr_node(0xc400000, 133, "imx8m")} {_ddr_node(0xc410000, 134, "imx8dxl")}
            {_ddr_node(0xc420000, 135, "imx8")}
        }};""",
        qemu_args=(
            *_device("armpmu-cci,id=CCI_400,addr=0xc090000,spi=113,revision=0"),
            *_device("armpmu-pmcg,id=smmuv3_pmcg_c300,addr=0xc300000,spi=131,width=33"),
            *_device("armpmu-pmcg,id=smmuv3_pmcg_c320,addr=0xc320000,spi=132,global-filter=on"),
            *_device("armpmu-imx8-ddr,id=imx8_ddr0,addr=0xc400000,spi=133,soc=imx8m"),
            *_device("armpmu-imx8-ddr,id=imx8_ddr1,addr=0xc410000,spi=134,soc=imx8dxl"),
            *_device("armpmu-imx8-ddr,id=imx8_ddr2,addr=0xc420000,spi=135,soc=imx8"))),
}

#: The L2 as strict as its manual, and no interrupts. Mainline can drive neither PMU.
STRICT = Machine("virt-a15", ("l2x0", "cci400"), only=EXACT,
                 dts="&cci_pmu { /delete-property/ interrupts; };",
                 qemu_args=("-set", "device.l2x0.strict-writes=on",
                            "-set", "device.l2x0.ns-interrupts=off"))

#: A CoreSight PMU whose counters fill in 66 microseconds.
NARROW = Machine("virt-vhe", ("cspmu16",), only=("count_is_whole_or_the_log_says_why",),
                 dts='&soc { pmu@c230000 { compatible = "arm,coresight-pmu"; '
                     "reg = <0xc230000 0x1000>; interrupts = <GIC_SPI 132 4>; }; };",
                 qemu_args=_device("armpmu-cspmu,id=arm_cspmu_2,addr=0xc230000,spi=132,width=16"))

#: As in hisi-x5hd2.dtsi, the L2's reg takes in a UART.
WIDE_L2 = Machine("virt-a15", ("l2x0",), only=("only_while_enabled",),
                  dts="&l2 { reg = <0x8ff0000 0x100000>; };",
                  qemu_args=("-set", "device.l2x0.addr=0x8ff0000"))

#: The timers stand still only in an idle state that the kernel knows to be deep.
SLEEPS_IDLE = "suspend_to_idle_loses_no_wrap"
ALARM = DEEP_IDLE.replace("&cpu1 { cpu-idle-states = <&cpu_off>; };", "") + """&soc { rtc@9010000 {
    compatible = "arm,pl031", "arm,primecell";
    reg = <0x9010000 0x1000>;
    interrupts = <GIC_SPI 2 IRQ_TYPE_LEVEL_HIGH>;
    clocks = <&clock>;
    clock-names = "apb_pclk";
}; };"""

KINDS = {kind for machine in (*MACHINES.values(), NARROW) for kind in machine.kinds}
#: A variant for each backend of virt-vhe.
ARM64_MODULES = ("cci5xx", "cspmu0", "ddr0", "pmcg")
#: The variants that have filters.
FILTERED = {"cspmu0", "cspmu1", "ddr0", "ddr1", "pmcg", "pmcg_one_filter"}


def _options(flag: str, values: tuple[str, ...]) -> str:
    return "".join(f" {flag} {value}" for value in values)


def _tests(machine: Machine, drivers: str) -> list[str]:
    """The harness obeys the first option that matches a test."""
    choice = _options("-V", tuple(sorted(KINDS - set(machine.kinds))))
    choice += _options("-T", (*machine.without, "stuck_line"))
    choice += "" if SLEEPS_IDLE in machine.only else f" -T {SLEEPS_IDLE}"
    only = machine.only
    if drivers == "mainline":
        only = tuple(test for test in COMMON_TESTS if not machine.only or test in machine.only)
    choice += _options("-t", only)

    programs = ["system_count_test" + choice]
    if FILTERED & set(machine.kinds):
        programs.append("system_filter_test" + choice)
    if not only:
        programs.append("system_rules_test" + choice)
    if machine.stuck and drivers == "armpmu":
        programs.append(f"system_count_test -r count.{machine.stuck}.stuck_line")
    return programs


def _perf_stat(label: str, events: str, workload: str) -> str:
    return f"perf stat -a -x';' -e {events} memwalk {workload} 2>&1 | sed 's/^/# {label};/'\n"


def _boot(machine: Machine, version: str, drivers: str = "armpmu") -> Boot:
    command = ""
    if machine.events:
        events = ",".join(machine.events)
        if drivers == "mainline":
            events = events.replace("l2x0", "l2c_310")
        command = "".join(_perf_stat(load, events, load) for load in (FITS, TOO_BIG))
    if drivers == "armpmu" and DRREQ in machine.events:
        command += _perf_stat("alias", "l2c_310/drreq/", FITS)
    return Boot(machine.board, command + selftests(*_tests(machine, drivers)), drivers, version,
                cpus=machine.cpus, append=ONE_OF_TWO, dts=machine.dts,
                qemu_args=(*SKIP_IDLE, *machine.qemu_args), timeout=600)


def _counts(output: str) -> Counts:
    """What perf printed, with MB as bytes again."""
    rows = re.findall(r"^# ([^;\n]+);([\d.]+);(\w*);([^;]+);", output, re.MULTILINE)
    return {(label, event.replace("l2c_310", "l2x0")): float(count) * (1e6 if unit == "MB" else 1)
            for label, count, unit, event in rows}


def _near(name: str, value: float, expected: float, tolerance: float) -> tap.Result:
    return tap.check(name, expected > 0 and abs(value - expected) <= tolerance * expected,
                     f"{value:.0f} against {expected:.0f}")


def _judge_perf(machine: Machine, output: str, ours: Counts,
                theirs: Counts) -> Iterator[tap.Result]:
    for event in machine.events:
        # Few loads of the small set go past the L2, and few of the large set hit.
        for load in {DRREQ: [FITS, TOO_BIG], DRHIT: [FITS]}.get(event, [TOO_BIG]):
            yield _near(f"{event} of memwalk {load} as with mainline", ours.get((load, event), 0),
                        theirs.get((load, event), 0), AGREEMENT)

    if DRREQ in machine.events:
        fits, too_big = (ours.get((load, DRHIT), 0) / ours.get((load, DRREQ), 1)
                         for load in (FITS, TOO_BIG))
        yield tap.check("a set that fits the L2 hits", 0.9 < fits <= 1, f"ratio {fits:.3f}")
        yield tap.check("a far larger set misses", 0 < too_big < 0.1, f"ratio {too_big:.3f}")
        yield _near("l2c_310/drreq/ counts the lines read", ours.get(("alias", DRREQ), 0),
                    MEMWALK_LINES[FITS], 0.1)

    if (event := "imx8_ddr0/axid-read/") in machine.events:
        yield tap.check("perf prints bytes as MB", f";MB;{event}" in output)
        # memwalk also fills its buffer once.
        yield _near("the MB are those read", ours.get((TOO_BIG, event), 0),
                    MEMWALK_LINES[TOO_BIG] * 32 * 5 / 4, 0.1)


def _with_both_drivers(machine: Machine, version: str) -> Iterator[tap.Result]:
    outputs = {}
    for drivers in ("armpmu", "mainline"):
        outcome = boot.run(_boot(machine, version, drivers))
        outputs[drivers] = outcome.output
        yield from (result._replace(name=f"{drivers}: {result.name}")
                    for result in tap.parse(outcome.output))
        if outcome.trouble:
            yield tap.check(f"{drivers}: boot", False, f"{outcome.trouble}; see {outcome.log}")
    yield from _judge_perf(machine, outputs["armpmu"], _counts(outputs["armpmu"]),
                           _counts(outputs["mainline"]))


def _life(*tests: str) -> str:
    return selftests("system_life_test" + _options("-r", tuple(f"life.{test}" for test in tests)))


def _only(name: str, *tests: str, dts: str = "") -> Machine:
    return MACHINES[name]._replace(only=tests, events=(), stuck="", dts=dts,
                                   qemu_args=("-rtc", "clock=vm"))


def _disabled_event_moves(version: str, perf_fixes: bool) -> Boot:
    return Boot("virt-vhe", f"export LAB_MACHINE={'perf-fixes' if perf_fixes else ''}\n" +
                _life("cci5xx.disabled_event_stays_so_or_the_log_says_why"),
                version=version, perf_fixes=perf_fixes)


def _reentry(name: str, version: str) -> Boot:
    kinds = ARM64_MODULES if name == "virt-vhe" else MACHINES[name].kinds
    return Boot(name, selftests("reentry_test" + _options("-v", kinds)), version=version, cpus=1,
                qemu_args=SKIP_IDLE, append="oops=panic", timeout=900)


def _part_name(version: str) -> Iterator[tap.Result]:
    outcome = boot.run(Boot("virt-a15", "cd /sys/bus/event_source/devices; cat l2c_310/alias; "
                            "perf stat -x, -e l2c_310/drreq/,l2x0/drreq/ memwalk 256K 10",
                            version=version, append="armpmu_l2x0.part_name=1"))
    detail = outcome.output + outcome.failure
    yield tap.check("the folder is l2c_310", outcome.output.startswith("l2x0\n"), detail)
    yield tap.check("perf takes both names", not outcome.failure and
                    len(re.findall(r"^[1-9]\d*,", outcome.output, re.MULTILINE)) == 2, detail)


def _supplies(version: str) -> Iterator[tap.Result]:
    """The DDR PMU has a clock and a power domain, and faults if it is touched without either."""
    outcome = boot.run(Boot(
        "virt-vhe", f"""
        echo "# idle: $(devmem {SUPPLY})"
        perf stat -e imx8_ddr0/cycles/ sh -c 'echo "# counting: $(devmem {SUPPLY})"'
        /selftests/system_count_test -T stuck_line -T {SLEEPS_IDLE} -v ddr0
        echo "# closed: $(devmem {SUPPLY})"
        """, version=version, cpus=1, always=(harsh.ACCESS_FAULTS,),
        qemu_args=(*SKIP_IDLE, *_device(f"armpmu-supply,addr={SUPPLY},pmu=imx8_ddr0")),
        dts=f"""&soc {{ supply: supply@c600000 {{
            compatible = "example,supply"; reg = <{SUPPLY} 4>;
            #clock-cells = <0>; #power-domain-cells = <0>;
        }}; }};
        &ddr_pmu {{ clocks = <&supply>; power-domains = <&supply>; }};"""))
    yield from tap.parse(outcome.output)
    for when, switches in {"idle": 0, "counting": 3, "closed": 0}.items():
        yield tap.check(f"clock and power are {'on' if switches else 'off'} when {when}",
                        f"# {when}: {switches:#010x}" in outcome.output and not outcome.failure,
                        f"{outcome.output}{outcome.failure}; the kernel's log is {outcome.log}")


def _early(version: str) -> Iterator[tap.Result]:
    outcome = boot.run(Boot("virt-el1", "cat /sys/kernel/debug/armpmu/armpmu_early && perf stat "
                            "-x, -e armpmu_early/microseconds/ sleep 1", version=version, cpus=1,
                            append="armpmu_early.enable=1", qemu_args=SKIP_IDLE))
    count = re.search(r"^(\d+),,armpmu_early", outcome.output, re.MULTILINE)
    yield tap.check("the boot is clean", not outcome.failure, outcome.output + outcome.failure)
    yield _near("a PMU from the first initcall level counts", int(count[1]) if count else 0, 1e6,
                0.1)


def _hotplug(version: str) -> Boot:
    tests = ("count_outlasts_its_owner", "no_unloading_under_an_event")
    return Boot("virt-vhe", _life(*(f"{kind}.{test}" for kind in ARM64_MODULES for test in tests),
                                  "cspmu1.count_outlasts_all_its_cpus",
                                  "cspmu1.counts_once_its_cpu_comes_up"),
                version=version, dts="&cspmu1 { cpus = <&cpu1>; };")


def _modules(board: str, kinds: tuple[str, ...], tests: tuple[str, ...], version: str,
             *flavours: str) -> Boot:
    return Boot(board, _life(*(f"{kind}.{test}" for kind in kinds for test in tests)),
                version=version, flavours=flavours, cpus=1, qemu_args=SKIP_IDLE)


def _stopped_by(ending: str, machine: Machine, events: dict[str, str],
                version: str) -> Iterator[tap.Result]:
    """End the machine under open events. The models then tell the log what still runs."""
    command = (f"perf stat -a -e {','.join(f'{pmu}/{terms}/' for pmu, terms in events.items())} "
               "sh -c 'echo running before: $(cat /sys/kernel/debug/armpmu/* | grep -c running)"
               f" >/dev/kmsg; {ending}'")
    outcome = boot.run(Boot(machine.board, command, version=version, cpus=1, dts=machine.dts,
                            qemu_args=machine.qemu_args))
    log = outcome.log.read_text()
    message = "Starting new kernel" if ending == KEXEC else "Power down"
    yield tap.check("the machine ends under open events",
                    outcome.trouble.startswith("the machine stopped early") and message in log and
                    f"running before: {len(events)}" in log, f"see {outcome.log}")
    for pmu in events:
        yield tap.check(f"{pmu} is stopped", f"{pmu} ends with 0 counters running" in log,
                        f"see {outcome.log}")


def _faults_beside_mainline(version: str) -> Iterator[Case]:
    tests = ("power_loss_between_measurements_changes_nothing", "unused_block_is_not_touched",
             "power_loss_under_a_disabled_event_changes_nothing",
             "power_loss_while_counting_is_logged_and_mended",
             "pinned_event_misses_nothing_while_others_rotate",
             "any_event_outlasts_gigabytes_of_traffic")
    for name in ("virt-a15", "virt-vhe"):
        yield beside_mainline(name, _boot(_only(name, *tests), version),
                              r"while_counting|(?<!ddr0)\.pinned_event")
        # A 64-bit counter does not wrap.
        yield beside_mainline(f"suspend-to-idle-{name}",
                              _boot(_only(name, SLEEPS_IDLE, dts=ALARM), version),
                              r"(?<!cspmu1)\.suspend")
    yield beside_mainline("reentry", replace(_reentry("virt-vhe", version), command=selftests(
        "reentry_test -r reentry.cspmu0.group_reads_as_a_timer_starts")), "")
    yield beside_mainline("narrow", _boot(NARROW, version), ".")
    yield beside_mainline("wide-l2", _boot(WIDE_L2, version), "")
    yield beside_mainline("disabled-event-moves", _disabled_event_moves(version, False), ".")


def cases(version: str) -> Iterator[Case]:
    for name, machine in MACHINES.items():
        yield Case(name, partial(_with_both_drivers, machine, version), slow=name == "l220")
    yield tap_case("strict", _boot(STRICT, version))
    yield tap_case("narrow", _boot(NARROW, version))
    yield tap_case("wide-l2", _boot(WIDE_L2, version))
    yield Case("part-name", partial(_part_name, version))
    yield Case("supplies", partial(_supplies, version))
    yield Case("early", partial(_early, version))
    yield tap_case("hotplug", _hotplug(version))
    yield tap_case("disabled-event-moves", _disabled_event_moves(version, False))
    yield tap_case("disabled-event-moves-perf-fixes", _disabled_event_moves(version, True),
                   slow=True)
    for name in ("virt-a15", "virt-vhe"):
        yield tap_case(f"suspend-to-idle-{name}",
                       _boot(_only(name, SLEEPS_IDLE, dts=ALARM), version))
        yield tap_case(f"reentry-{name}", _reentry(name, version))
    # The table of faults records 6.12.
    if version == "6.12":
        yield from _faults_beside_mainline(version)

    probes = ("no_unloading_under_an_event", "unloading_waits_for_a_software_member",
              "failed_probes_leave_nothing_behind")
    reloads = ("reloads_leave_nothing_behind",)
    yield tap_case("probes", _modules("virt-a15", ("l2x0",), probes, version))
    yield tap_case("probes-arm64", _modules("virt-vhe", ARM64_MODULES, probes, version))
    for name, wanted in {
            "reloads": _modules("virt-a15", ("l2x0",), reloads, version),
            "reloads-arm64": _modules("virt-vhe", ARM64_MODULES, reloads, version),
            "leaks": _modules("virt-a15", ("l2x0",), probes, version, "debug")}.items():
        yield tap_case(name, replace(wanted, timeout=3600), slow=True)

    on_a15 = {"l2x0": "irhit", "CCI_400_r1": "cycles"}
    on_vhe = {"CCI_550": "event=1,source=1", "arm_cspmu_0": "cycles", "arm_cspmu_1": "cycles",
              "imx8_ddr0": "precharge", "smmuv3_pmcg_c300": "cycles"}
    # Linux 6.12 cannot kexec on virt-el1's CPU, which has 52-bit addresses.
    a57 = MACHINES["other-parts"]._replace(board="virt-biglittle")
    on_a57 = {"CCI_400": "cycles", "imx8_ddr0": "precharge", "smmuv3_pmcg_c300": "cycles"}
    for name, ending, machine, events in [
            ("shutdown", "poweroff -f", MACHINES["virt-vhe"], on_vhe),
            ("kexec-arm", KEXEC, MACHINES["virt-a15"], on_a15),
            ("kexec-arm64", KEXEC, a57, on_a57)]:
        yield Case(name, partial(_stopped_by, ending, machine, events, version),
                   slow=name == "kexec-arm64")
