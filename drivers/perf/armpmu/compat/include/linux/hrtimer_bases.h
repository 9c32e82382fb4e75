/* SPDX-License-Identifier: GPL-2.0 */
/* Before 7.3, this header's contents come with the other. */
#include <linux/hrtimer.h>
