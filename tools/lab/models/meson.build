# SPDX-License-Identifier: GPL-2.0
system_ss.add(files(
  'arch_regs.c',
  'cci.c',
  'control.c',
  'cspmu.c',
  'engine.c',
  'example.c',
  'imx8_ddr.c',
  'l2c.c',
  'pmcg.c',
  'traffic.c',
))
