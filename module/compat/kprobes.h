/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A kprobe's handler takes its arguments from registers, so the compiler checks nothing.
 * These are the prototypes that our handlers assume.  Each fails to compile where the
 * kernel declares that function in another way, and does no harm where it has none.
 */
#ifndef TRAIL_COMPAT_KPROBES_H
#define TRAIL_COMPAT_KPROBES_H

#include <linux/pagemap.h>

#include "compat/compat.h"

ssize_t filemap_read(struct kiocb *request, struct iov_iter *to, ssize_t already_read);
ssize_t generic_file_buffered_read(struct kiocb *request, struct iov_iter *to, ssize_t already_read);
ssize_t generic_file_read_iter(struct kiocb *request, struct iov_iter *to);
ssize_t filemap_splice_read(struct file *file, loff_t *position, struct pipe_inode_info *pipe,
			    size_t size, unsigned int flags);
#ifdef HAVE_WRITE_WITH_KIOCB
ssize_t generic_perform_write(struct kiocb *request, struct iov_iter *from);
#else
ssize_t generic_perform_write(struct file *file, struct iov_iter *from, loff_t position);
#endif
#ifdef HAVE_COMMON_FAULT_ACCOUNTING
vm_fault_t handle_mm_fault(struct vm_area_struct *vma, unsigned long address, unsigned int flags,
			   struct pt_regs *regs);
typeof(filemap_map_pages(NULL, 0, 0)) filemap_map_pages(struct vm_fault *fault, pgoff_t first,
							pgoff_t last);
vm_fault_t do_handle_mm_fault(struct vm_area_struct *vma, unsigned long address, unsigned int flags,
			      unsigned long sequence, struct pt_regs *regs);
#endif
void perf_event_mmap(struct vm_area_struct *vma);
void io_schedule(void);
long io_schedule_timeout(long timeout);

/*
 * iomap_file_buffered_write() has gained arguments at its end, so a probe checks its first two.
 * unmap_page_range(), which later became __zap_vma_range(), is declared in no header that a
 * module can see.
 */
#if IS_ENABLED(CONFIG_FS_IOMAP) && !defined(HAVE_IOMAP_WRITE)
#error "iomap_file_buffered_write() has changed: see module/compat/features/iomap_write.log"
#endif

/* At a kernel function's entry, one of the registers that carry its arguments.  ARMv7 has four. */
static inline unsigned long trail_kernel_argument(struct pt_regs *regs, unsigned int number)
{
#if defined(CONFIG_X86_64)
	const unsigned long arguments[] = { regs->di, regs->si, regs->dx, regs->cx, regs->r8 };

	return arguments[number];
#elif defined(CONFIG_ARM64)
	return regs->regs[number];
#else
	return regs->uregs[number];
#endif
}

#endif
