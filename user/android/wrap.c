// SPDX-License-Identifier: GPL-2.0
#include "android/wrap.h"

#include <errno.h>
#include <string.h>

#include "base/memory.h"
#include "base/message.h"

#define SCRIPT_NAME		"wrap"
/* Until Android 8, the zygote cuts the property's name to this length. */
#define OLD_NAME_LENGTH		31
#define LONG_NAMES_SDK		26

struct launch {
	struct idle_work draining;
	struct recorder *recorder;
	int error;
};

/* The zygote adds app_process32 or app_process64, with its arguments. */
static const char script[] =
	"library=${0%/*}/" HEAP_LIBRARY_PREFIX "${1##*app_process}.so\n"
	"[ -f \"$library\" ] && export LD_PRELOAD=$library\n"
	"exec \"$@\"\n";

/* The caller frees it.  Returns NULL if there is no getprop. */
static char *get_property(const char *name)
{
	CLEANUP(helper_free) struct helper getprop = { .argv = HELPER_WORDS("getprop", name) };
	const char *value;

	if (helper_run(&getprop))
		return NULL;
	value = (const char *)getprop.output.data;
	return xasprintf("%.*s", (int)strcspn(value, "\n"), value);
}

static char *property_for(const char *name, long sdk)
{
	char *property = xasprintf("wrap.%s", name);

	if (sdk < LONG_NAMES_SDK && strlen(property) > OLD_NAME_LENGTH)
		property[OLD_NAME_LENGTH - (property[OLD_NAME_LENGTH - 1] == '.')] = '\0';
	return property;
}

int wrap_plan(struct wrap *wrap, struct target *target)
{
	AUTO_FREE char *sdk = get_property("ro.build.version.sdk");
	AUTO_FREE char *enforcing = setting_read("/sys/fs/selinux/enforce");
	const char *name = target->name;

	if (!sdk || !strchr(name, '.') || strpbrk(name, "/@"))
		return fail("--heap must start the program, and %s is no Android app: stop it, and give its command line after --",
			    name);
	if (enforcing && *enforcing == '1')
		return fail("SELinux would keep %s from loading --heap's library: run 'setenforce 0' first",
			    name);
	target->not_running = true;
	wrap->restart.target = target;
	if (restart_plan(&wrap->restart))
		return -1;
	if (wrap->restart.service)
		return fail("%s is a service, which the zygote does not start: run 'stop %s', and give its command line after --",
			    name, wrap->restart.service);
	wrap->property = property_for(name, strtol(sdk, NULL, 10));
	wrap->old_value = get_property(wrap->property);
	return wrap->old_value ? 0 : fail("cannot read %s: run this as root", wrap->property);
}

static void put_back(const void *context)
{
	const struct wrap *wrap = context;
	CLEANUP(helper_free) struct helper setprop = {
		.argv = HELPER_WORDS("setprop", wrap->property, wrap->old_value),
	};

	helper_run(&setprop);
}

/* setprop keeps the restorer's pipe open, or the restorer could overtake it. */
static int set_property(struct wrap *wrap, const char *value)
{
	CLEANUP(helper_free) struct helper setprop = {
		.argv = HELPER_WORDS("setprop", wrap->property, value),
	};
	AUTO_FREE char *now = NULL;

	if (restorer_start(&wrap->restorer, put_back, wrap))
		return fail("cannot start a process: %s: free some memory or processes", strerror(errno));
	setprop.inherited_fd = wrap->restorer.trigger;
	/* An old setprop does not learn that it was refused. */
	if (helper_run(&setprop) || !(now = get_property(wrap->property)) || strcmp(now, value) != 0)
		return fail("cannot set %s: %s: run this as root", wrap->property,
			    setprop.problem ?: "it did not change");
	return 0;
}

int wrap_stop_app(struct wrap *wrap, const struct heap_folder *folder)
{
	AUTO_FREE char *value = xasprintf("sh %s/" SCRIPT_NAME, folder->path);

	return heap_folder_add(folder, SCRIPT_NAME, (struct bytes){ (const u8 *)script, strlen(script) }) ?:
	       set_property(wrap, value) ?: restart_down(&wrap->restart);
}

static void drain(struct idle_work *idle_work)
{
	struct launch *launch = container_of(idle_work, struct launch, draining);

	launch->error = launch->error ?: recorder_drain(launch->recorder);
}

int wrap_launch_app(struct wrap *wrap, struct recorder *recorder)
{
	const char *name = wrap->restart.target->name;
	AUTO_FREE char *package = xasprintf("%.*s", (int)strcspn(name, ":"), name);
	struct launch launch = { .draining.run = drain, .recorder = recorder };
	CLEANUP(helper_free) struct helper monkey = {
		.argv = HELPER_WORDS("monkey", "-p", package, "-c", "android.intent.category.LAUNCHER", "1"),
		.idle_work = &launch.draining,
	};

	if (helper_run(&monkey))
		notice("%s could not be launched: unless it starts by itself, start it now", package);
	return launch.error;
}

void wrap_deinit(struct wrap *wrap)
{
	restorer_run(&wrap->restorer);
	restart_deinit(&wrap->restart);
	free(wrap->property);
	free(wrap->old_value);
}
