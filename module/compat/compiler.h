/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_COMPAT_COMPILER_H
#define TRAIL_COMPAT_COMPILER_H

#include <linux/compiler.h>
#include <linux/stringify.h>

/* For a variable that a hardened kernel need not clear first. */
#ifndef __uninitialized
#if defined(CONFIG_INIT_STACK_ALL_ZERO) && !defined(__CHECKER__)
#define __uninitialized __attribute__((__uninitialized__))
#else
#define __uninitialized
#endif
#endif

#ifndef data_race
/* Before Linux 5.8, no checker needs to be told. */
#define data_race(expression) (expression)
#endif

/* Before a loop. */
#if defined(__CHECKER__) || (!defined(__clang__) && __GNUC__ < 8)
#define trail_unrolled(times)
#elif defined(__clang__)
#define trail_unrolled(times) _Pragma(__stringify(unroll times))
#else
#define trail_unrolled(times) _Pragma(__stringify(GCC unroll times))
#endif

#endif
