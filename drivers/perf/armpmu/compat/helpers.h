/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's general helpers. */
#ifndef _ARMPMU_COMPAT_HELPERS_H
#define _ARMPMU_COMPAT_HELPERS_H

#include <linux/cleanup.h>

/* 5.18 */
#ifndef ARMPMU_HAVE_HK_TYPE
#define HK_TYPE_DOMAIN	HK_FLAG_DOMAIN
#define HK_TYPE_TICK	HK_FLAG_TICK
#endif

/* 5.19 */
#ifndef ARMPMU_HAVE_BITMAP_TO_ARR64
static inline void armpmu_bitmap_to_arr64(u64 *words, const unsigned long *bitmap,
					  unsigned int bits)
{
	unsigned int bit;

	memset(words, 0, DIV_ROUND_UP(bits, 64) * sizeof(*words));
	for_each_set_bit(bit, bitmap, bits)
		words[bit / 64] |= BIT_ULL(bit % 64);
}

#define bitmap_to_arr64 armpmu_bitmap_to_arr64
#endif

/* 6.5, but a backport of cleanup.h may have come without them. */
#ifndef ARMPMU_HAVE_FREE_KFREE
DEFINE_FREE(kfree, void *, kfree(_T))
#endif

#ifndef ARMPMU_HAVE_GUARD_MUTEX
DEFINE_GUARD(mutex, struct mutex *, mutex_lock(_T), mutex_unlock(_T))
#endif

#ifndef ARMPMU_HAVE_GUARD_IRQSAVE
DEFINE_CLASS(irqsave, unsigned long, local_irq_restore(_T),
	     ({ unsigned long flags; local_irq_save(flags); flags; }), void)
#endif

#ifndef ARMPMU_HAVE_GUARD_RCU
DEFINE_CLASS(rcu, bool, rcu_read_unlock(), ({ rcu_read_lock(); true; }), void)
#endif

/* 6.7 */
#ifndef umin
#define umin(one, other) min_t(u64, one, other)
#endif

/* 6.13 */
#ifndef ARMPMU_HAVE_HRTIMER_SETUP
static inline void armpmu_hrtimer_setup(struct hrtimer *timer,
					enum hrtimer_restart (*function)(struct hrtimer *),
					clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}

#define hrtimer_setup armpmu_hrtimer_setup
#endif

/* Before 6.13 it quotes its argument, which no compiler can tell. This is right in all. */
#undef MODULE_IMPORT_NS
#define MODULE_IMPORT_NS(name) MODULE_INFO(import_ns, name)

/* 7.0 */
#ifndef kzalloc_obj
#define kzalloc_obj(object) kzalloc(sizeof(object), GFP_KERNEL)
#endif

#endif /* _ARMPMU_COMPAT_HELPERS_H */
