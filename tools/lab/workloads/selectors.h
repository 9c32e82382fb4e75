/* SPDX-License-Identifier: GPL-2.0 */
/* Hints that do nothing and that no compiler emits: a program's mark for selectors_plugin.c. */
#ifndef LAB_SELECTORS_H
#define LAB_SELECTORS_H

#define MARK_A64	0xd5032ebf	/* HINT #0x75 */
#define MARK_T32	0xf3af80f5	/* DBG #5 */

#endif
