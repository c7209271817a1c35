// SPDX-License-Identifier: GPL-2.0
/*
 * /dev/pagetrail, as uapi/pagetrail.h describes it.  No lock is held while user
 * memory is touched.  Privilege is checked on each call, as a descriptor can be
 * inherited.
 */
#include <linux/capability.h>
#include <linux/kallsyms.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "device.h"
#include "export/flight.h"
#include "session.h"

#define MIN_FILE_SIZE	8
#define MAX_FILE_SIZE	4096

struct request {
	struct file *file;
	struct trail_session *session;	/* as the call found it */
	union {
		struct pagetrail_info info;
		struct pagetrail_start start;
		struct pagetrail_status status;
		struct pagetrail_files files;
		struct pagetrail_path path;
		struct pagetrail_symbol symbol;
		struct pagetrail_flight flight;
		struct pagetrail_flight_release release;
	} argument;
};

static int copy_struct_in(void *to, size_t size, const u8 __user *from, size_t user_size)
{
	u8 byte;

	if (copy_from_user(to, from, min(size, user_size)))
		return -EFAULT;
	for (; size < user_size; size++) {
		if (get_user(byte, from + size))
			return -EFAULT;
		if (byte)
			return -E2BIG;
	}
	return 0;
}

static int copy_struct_out(u8 __user *to, size_t user_size, const void *from, size_t size)
{
	if (copy_to_user(to, from, min(size, user_size)) ||
	    (user_size > size && clear_user(to + size, user_size - size)))
		return -EFAULT;
	return 0;
}

static int do_info(struct request *request)
{
	trail_session_describe(request->session, &request->argument.info);
	return 0;
}

static int do_start(struct request *request)
{
	return trail_session_start(&request->argument.start, request->file);
}

static int do_claim(struct request *request)
{
	return trail_session_claim(request->file);
}

static int do_stop(struct request *request)
{
	return trail_session_stop(request->file);
}

static int do_end(struct request *request)
{
	return trail_session_end(request->file);
}

static int do_note_cached(struct request *request)
{
	return trail_session_note_cached(request->file);
}

static int do_release(struct request *request)
{
	return trail_session_release(request->file);
}

static int do_status(struct request *request)
{
	trail_session_status(request->session, &request->argument.status);
	return 0;
}

/* A 32-bit kernel must not drop the upper half. */
static u8 __user *user_pointer(u64 address)
{
	return address == (unsigned long)address ? u64_to_user_ptr(address) : NULL;
}

static int do_files(struct request *request)
{
	struct pagetrail_files *files = &request->argument.files;
	struct trail_files *table = &request->session->store.files;
	unsigned int count = trail_files_count(table), i;
	u8 __user *out = user_pointer(files->files);

	if (files->reserved || files->file_size < MIN_FILE_SIZE || files->file_size > MAX_FILE_SIZE)
		return -EINVAL;
	files->count = min(files->count, count - min(count, files->first));

	for (i = 0; i < files->count; i++, out += files->file_size) {
		struct pagetrail_file_details file;

		trail_files_describe(table, files->first + i, &file);
		if (copy_struct_out(out, files->file_size, &file, sizeof(file)))
			return -EFAULT;
		cond_resched();
	}
	return 0;
}

static int do_path(struct request *request)
{
	const struct pagetrail_path *wanted = &request->argument.path;
	struct trail_files *table = &request->session->store.files;
	int error = -ERANGE;
	size_t size;
	char *path;

	if (wanted->file >= trail_files_count(table))
		return -ENOENT;
	path = kmalloc(PAGETRAIL_PATH_SIZE, GFP_KERNEL);
	if (!path)
		return -ENOMEM;
	size = trail_files_path(table, wanted->file, path) + 1;
	if (size <= wanted->size)
		error = copy_to_user(user_pointer(wanted->buffer), path, size) ? -EFAULT : 0;
	kfree(path);
	return error;
}

static int do_symbol(struct request *request)
{
	struct pagetrail_symbol *symbol = &request->argument.symbol;
	char *text, *offset;

	if (!IS_ENABLED(CONFIG_KALLSYMS) || symbol->address != (unsigned long)symbol->address)
		return -ENOENT;
	text = kmalloc(KSYM_SYMBOL_LEN, GFP_KERNEL);
	if (!text)
		return -ENOMEM;

	/* A call that never returns can be the last instruction of its function. */
	sprint_symbol(text, symbol->address - 1);
	offset = strchr(text, '+');
	memset(symbol->name, 0, sizeof(symbol->name));
	if (offset)
		memcpy(symbol->name, text, min_t(size_t, offset - text, sizeof(symbol->name) - 1));
	kfree(text);
	return offset ? 0 : -ENOENT;
}

static int do_flight_read(struct request *request)
{
	struct pagetrail_flight *flight = &request->argument.flight;
	const u32 room = flight->size;
	const void *region = trail_flight_describe(flight);

	if (!region || !flight->buffer)
		return 0;
	if (flight->size > room)
		return -ERANGE;
	return copy_to_user(user_pointer(flight->buffer), region, flight->size) ? -EFAULT : 0;
}

static int do_flight_release(struct request *request)
{
	return trail_flight_release(request->argument.release.generation);
}

static const struct command {
	unsigned int number;
	bool needs_session;
	int (*handle)(struct request *request);
} commands[] = {
	{ PAGETRAIL_IOC_INFO,	false,	do_info },
	{ PAGETRAIL_IOC_START,	false,	do_start },
	{ PAGETRAIL_IOC_CLAIM,	false,	do_claim },
	{ PAGETRAIL_IOC_STOP,	false,	do_stop },
	{ PAGETRAIL_IOC_END,	false,	do_end },
	{ PAGETRAIL_IOC_STATUS,	true,	do_status },
	{ PAGETRAIL_IOC_FILES,	true,	do_files },
	{ PAGETRAIL_IOC_PATH,	true,	do_path },
	{ PAGETRAIL_IOC_SYMBOL,	false,	do_symbol },
	{ PAGETRAIL_IOC_NOTE_CACHED,	false,	do_note_cached },
	{ PAGETRAIL_IOC_RELEASE,	false,	do_release },
	{ PAGETRAIL_IOC_FLIGHT_READ,	false,	do_flight_read },
	{ PAGETRAIL_IOC_FLIGHT_RELEASE,	false,	do_flight_release },
};

static const struct command *find_command(unsigned int number)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(commands); i++)
		if (!((commands[i].number ^ number) & ~IOCSIZE_MASK))
			return &commands[i];
	return NULL;
}

static int serve(const struct command *command, struct request *request, unsigned int number,
		 u8 __user *user)
{
	int error = 0;

	if (_IOC_DIR(number) & _IOC_WRITE)
		error = copy_struct_in(&request->argument, _IOC_SIZE(command->number), user,
				       _IOC_SIZE(number));
	if (error)
		return error;

	request->session = trail_session_get();
	error = command->needs_session && !request->session ? -ENXIO : command->handle(request);
	trail_session_put(request->session);

	if (!error && _IOC_DIR(number) & _IOC_READ)
		error = copy_struct_out(user, _IOC_SIZE(number), &request->argument,
					_IOC_SIZE(command->number));
	return error;
}

static long device_ioctl(struct file *file, unsigned int number, unsigned long argument)
{
	const struct command *command = find_command(number);
	struct request *request;
	int error;

	if (!capable(CAP_SYS_ADMIN))
		return -EPERM;
	if (!command)
		return -ENOTTY;
	request = kzalloc(sizeof(*request), GFP_KERNEL);
	if (!request)
		return -ENOMEM;
	request->file = file;
	error = serve(command, request, number, (u8 __user *)argument);
	kfree(request);
	return error;
}

/* Returns a reference to the session, if @file holds its rings. */
static struct trail_session *session_read_by(const struct file *file)
{
	struct trail_session *session;

	if (!capable(CAP_SYS_ADMIN))
		return ERR_PTR(-EPERM);
	session = trail_session_get();
	if (!session)
		return ERR_PTR(-ENXIO);
	if (READ_ONCE(session->reader) != file) {
		trail_session_put(session);
		return ERR_PTR(-EBUSY);
	}
	return session;
}

static int device_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct trail_session *session = session_read_by(file);
	unsigned long ring_pages, cpu;
	int error = -EINVAL;

	if (IS_ERR(session))
		return PTR_ERR(session);
	ring_pages = 1 + (session->store.ring_size >> PAGE_SHIFT);
	cpu = vma->vm_pgoff / ring_pages;
	if (cpu < nr_cpu_ids && vma->vm_pgoff == cpu * ring_pages)
		error = trail_ring_mmap(&session->store.cpus[cpu].events.ring, vma);
	trail_session_put(session);
	return error;
}

static __poll_t device_poll(struct file *file, poll_table *wait)
{
	struct trail_session *session;
	__poll_t ready = 0;
	unsigned int cpu;

	poll_wait(file, &trail_readers, wait);
	session = session_read_by(file);
	if (IS_ERR(session))
		return EPOLLERR;

	/* A writer that misses this sees it with its next record. */
	WRITE_ONCE(session->store.wakeup.wanted, true);
	for (cpu = 0; cpu < nr_cpu_ids; cpu++)
		if (trail_ring_needs_reader(&session->store.cpus[cpu].events.ring))
			ready |= EPOLLIN;
	if (READ_ONCE(session->store.wakeup.urgent))
		ready |= EPOLLIN;
	if (trail_target_is_known(&session->target))
		ready |= EPOLLPRI;
	if (READ_ONCE(session->stopped) || trail_target_has_exited(&session->target))
		ready |= EPOLLHUP;
	trail_session_put(session);
	return ready;
}

static int device_open(struct inode *inode, struct file *file)
{
	return capable(CAP_SYS_ADMIN) ? nonseekable_open(inode, file) : -EPERM;
}

static int device_release(struct inode *inode, struct file *file)
{
	trail_session_leave(file);
	return 0;
}

static const struct file_operations operations = {
	.owner = THIS_MODULE,
	.open = device_open,
	.release = device_release,
	.unlocked_ioctl = device_ioctl,
	.compat_ioctl = device_ioctl,
	.mmap = device_mmap,
	.poll = device_poll,
};

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = KBUILD_MODNAME,
	.fops = &operations,
	.mode = 0600,
};

int trail_device_register(void)
{
	return misc_register(&device);
}

void trail_device_unregister(void)
{
	misc_deregister(&device);
}
