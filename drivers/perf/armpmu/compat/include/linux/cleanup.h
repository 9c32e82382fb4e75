/* SPDX-License-Identifier: GPL-2.0 */
/* For kernels before 6.5: as much of scope-based cleanup as the system scope uses. */
#ifndef _ARMPMU_COMPAT_CLEANUP_H
#define _ARMPMU_COMPAT_CLEANUP_H

#include <linux/compiler.h>

#define armpmu_on_exit(function) __attribute__((__cleanup__(function), __unused__))

#define DEFINE_FREE(name, type, release)					\
	static inline void __armpmu_free_##name(void *variable)			\
	{									\
		type _T;							\
										\
		__builtin_memcpy(&_T, variable, sizeof(_T));			\
		release;							\
	}

#define __free(name) armpmu_on_exit(__armpmu_free_##name)

#define DEFINE_CLASS(name, type, leave, enter, parameters...)			\
	typedef type armpmu_##name##_t;						\
	static inline type armpmu_enter_##name(parameters) { return enter; }	\
	DEFINE_FREE(guard_##name, type, leave)

#define DEFINE_GUARD(name, type, lock, unlock)					\
	DEFINE_CLASS(name, type, unlock, ({ lock; _T; }), type _T)

#define guard(name)								\
	armpmu_##name##_t __UNIQUE_ID(held) __free(guard_##name) = armpmu_enter_##name

#define scoped_guard(name, arguments...)					\
	for (guard(name)(arguments), *__once = (void *)1; __once; __once = NULL)

#endif /* _ARMPMU_COMPAT_CLEANUP_H */
