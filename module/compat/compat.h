/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The module is written for today's kernel.  The headers here fill in what older
 * ones lack, going by the compile probes, and no other file knows the difference.
 */
#ifndef TRAIL_COMPAT_H
#define TRAIL_COMPAT_H

#include <features/all.h>

#ifndef HAVE_WORKING_COMPILER
#error "Nothing compiles against this kernel: see module/compat/features/working_compiler.log"
#endif

#ifdef HAVE_BLIND_COMPILER
#error "The compile probes need the compiler's warnings: build without -w"
#endif

#if defined(CONFIG_PREEMPT_RT) || defined(CONFIG_PREEMPT_RT_FULL)
#error "pagetrail does not support PREEMPT_RT, where the locks that its probes take can sleep"
#endif

#ifndef CONFIG_PERF_EVENTS
#error "pagetrail sees page faults through perf: build the kernel with CONFIG_PERF_EVENTS"
#endif

#if !IS_ENABLED(CONFIG_CRC32)
#error "pagetrail checksums its snapshots: build the kernel with CONFIG_CRC32"
#endif

#if !defined(CONFIG_X86_64) && !defined(CONFIG_ARM64) && !defined(CONFIG_ARM)
#error "pagetrail supports x86_64, arm64 and 32-bit ARM"
#endif

#ifdef CONFIG_CPU_BIG_ENDIAN
#error "pagetrail supports only little-endian kernels"
#endif

#include "compat/compiler.h"
#include "compat/fs.h"
#include "compat/mm.h"
#include "compat/sched.h"

#endif
