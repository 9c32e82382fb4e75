/* SPDX-License-Identifier: GPL-2.0 */
/* For kernels before 6.2, on which armpmu's KUnit tests do not run. */
#define EXPORT_SYMBOL_IF_KUNIT(symbol)
