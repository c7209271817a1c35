// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the process that takes a name, without missing what it did first.
 *
 * An exec reads the program before it changes the name, so every exec makes a
 * candidate, and its end decides.  Android's zygote forks, sets the comm and only
 * then writes argv[0], so a comm that could be the name's makes a candidate, and
 * argv[0] decides.  Given a parent, each of its forks makes one.
 */
#include <linux/ktime.h>
#include <linux/vmalloc.h>

#include "session.h"

#define WATCH_MS	30
/* For how long a process under another name may still be on its way to ours. */
#define GRACE_NS	(2ULL * NSEC_PER_SEC)
/* After this, a comm that is the whole name needs no argv[0] to agree. */
#define PATIENCE_NS	NSEC_PER_SEC

static char *scratch(struct trail_session *session)
{
	return session->cpus[smp_processor_id()].scratch;
}

static void remember_parent(struct trail_arming *arming, struct task_struct *task)
{
	WRITE_ONCE(arming->parent_tgid, task->tgid);
	arming->parent_start_time = READ_ONCE(task->group_leader)->start_time;
}

/* Context: Under RCU, or @task is current. */
static bool is_parent(const struct trail_arming *arming, struct task_struct *task)
{
	struct task_struct *leader = READ_ONCE(task->group_leader);

	if (task->tgid == READ_ONCE(arming->parent_tgid) &&
	    leader->start_time == arming->parent_start_time)
		return true;
	return *arming->parent_name &&
	       trail_name_fits_comm(arming->parent_name, leader->comm) == TRAIL_FITS;
}

static bool is_eligible(struct trail_session *session, struct task_struct *task)
{
	bool eligible;

	rcu_read_lock();
	eligible = !(task->flags & PF_KTHREAD) && atomic_read(&task->signal->live) &&
		   pid_alive(task) && task_tgid_nr_ns(task, session->tasks.namespace) &&
		   (!session->arming.has_parent ||
		    is_parent(&session->arming, rcu_dereference(task->real_parent)));
	rcu_read_unlock();
	return eligible;
}

/* What happened to a process.  It is judged under the lock, while there is no winner. */
struct news {
	struct trail_session *session;
	struct task_struct *task;
	const char *text;
	struct trail_candidate *candidate;	/* the process's, or NULL */
};

static void judge(struct trail_session *session, struct task_struct *task, const char *text,
		  void (*decide)(const struct news *news))
{
	struct trail_candidates *candidates = &session->arming.candidates;
	struct news news = { session, task, text };
	unsigned long flags;

	raw_spin_lock_irqsave(&candidates->lock, flags);
	if (trail_candidates_are_open(candidates)) {
		rcu_read_lock();
		news.candidate = trail_candidates_find(session, task);
		if (news.candidate || is_eligible(session, task))
			decide(&news);
		rcu_read_unlock();
	}
	raw_spin_unlock_irqrestore(&candidates->lock, flags);
}

static void doubt(struct trail_candidate *candidate)
{
	if (candidate && !candidate->doubted_ns)
		candidate->doubted_ns = ktime_get_ns();
}

static void took_comm(const struct news *news, enum pagetrail_found found)
{
	struct trail_session *session = news->session;
	struct trail_candidate *candidate = news->candidate;

	switch (trail_name_fits_comm(session->arming.name, news->text)) {
	case TRAIL_FITS_NOT:
		doubt(candidate);
		break;
	case TRAIL_FITS_PERHAPS:
		candidate = candidate ?: trail_candidates_nominate(session, news->task, found);
		if (candidate) {
			WRITE_ONCE(candidate->renamed, true);
			candidate->renamed_ns = ktime_get_ns();
			candidate->doubted_ns = 0;
		}
		break;
	case TRAIL_FITS:
		trail_candidates_crown_task(session, news->task, found);
		break;
	}
}

static void on_rename(const struct news *news)
{
	took_comm(news, PAGETRAIL_FOUND_AT_RENAME);
}

static void on_argument(const struct news *news)
{
	if (!news->candidate)
		return;
	if (trail_name_fits_path(news->session->arming.name, news->text))
		trail_candidates_crown(news->session, news->candidate);
	else if (trail_path_explains_comm(news->text, news->task->group_leader->comm))
		doubt(news->candidate);
}

static void on_fork(const struct news *news)
{
	trail_candidates_nominate(news->session, news->task, PAGETRAIL_FOUND_AT_FORK);
}

static void on_parenthood(const struct news *news)
{
	if (news->candidate && news->candidate->renamed)
		news->candidate->nr_children++;
}

static void on_exec_begun(const struct news *news)
{
	if (!news->candidate)
		trail_candidates_nominate(news->session, news->task, PAGETRAIL_FOUND_AT_EXEC);
}

static void on_exec_of_name(const struct news *news)
{
	trail_candidates_crown_task(news->session, news->task, PAGETRAIL_FOUND_AT_EXEC);
}

static void on_exec_in_vain(const struct news *news)
{
	if (news->candidate && news->candidate->found == PAGETRAIL_FOUND_AT_EXEC)
		trail_candidates_dismiss(news->session, news->candidate);
	else
		doubt(news->candidate);
}

static bool comm_is_enough(const struct trail_arming *arming, const struct trail_candidate *candidate)
{
	return candidate->renamed && !candidate->doubted_ns && strlen(arming->name) < TASK_COMM_LEN;
}

static void on_death(const struct news *news)
{
	if (!news->candidate)
		return;
	if (comm_is_enough(&news->session->arming, news->candidate))
		trail_candidates_crown(news->session, news->candidate);
	else
		trail_candidates_dismiss(news->session, news->candidate);
}

/* Whether it has had the name since before the session, which wants a new process. */
static bool is_passed_over(struct trail_session *session, struct task_struct *leader)
{
	return session->arming.not_running && leader->start_time < session->tasks.start_ns &&
	       trail_name_fits_comm(session->arming.name, leader->comm) != TRAIL_FITS_NOT &&
	       !trail_tasks_find(&session->tasks, leader);
}

/* With no tracepoints, a name is noticed at the next fault, unless a fork handed it down. */
static void notice_comm(struct trail_session *session)
{
	struct task_struct *leader = current->group_leader;

	if (trail_name_fits_comm(session->arming.name, leader->comm) == TRAIL_FITS_NOT)
		return;
	rcu_read_lock();
	if (!is_passed_over(session, leader) &&
	    !is_passed_over(session, rcu_dereference(leader->real_parent)->group_leader))
		judge(session, leader, leader->comm, on_rename);
	rcu_read_unlock();
}

static struct trail_candidate *current_candidate(struct trail_session *session)
{
	struct trail_candidate *candidate = trail_candidates_find(session, current);

	return candidate && READ_ONCE(candidate->ticket) ? candidate : NULL;
}

/* An exec that fails has no tracepoint.  Returns false for the threads that took no part. */
static bool settle_failed_exec(struct trail_session *session)
{
	const struct trail_candidate *candidate = current_candidate(session);

	if (!candidate || candidate->found != PAGETRAIL_FOUND_AT_EXEC)
		return true;
	if (candidate->exec_pid == current->pid)
		judge(session, current, NULL, on_exec_in_vain);
	return false;
}

static void check_own_argument(struct trail_session *session)
{
	const struct trail_candidate *candidate = current_candidate(session);

	if (candidate && READ_ONCE(candidate->renamed))
		judge(session, current, trail_current_argument(scratch(session)), on_argument);
}

/* As trail_tasks_current(). */
struct trail_process *trail_arming_current(struct trail_session *session)
{
	const struct trail_candidate *candidate = current_candidate(session);

	if (current->in_execve || trail_syscall_current() == TRAIL_CALL_EXEC) {
		if (IS_ENABLED(CONFIG_TRACEPOINTS) && !candidate)
			judge(session, current, NULL, on_exec_begun);
	} else if (!candidate) {
		if (!IS_ENABLED(CONFIG_TRACEPOINTS))
			notice_comm(session);
	} else if (settle_failed_exec(session)) {
		check_own_argument(session);
	} else {
		return NULL;
	}
	return trail_tasks_find(&session->tasks, current);
}

void trail_arming_fork(struct trail_session *session, struct task_struct *child)
{
	struct trail_arming *arming = &session->arming;

	/* This may prove the parent to be the target, whose children are followed. */
	if (trail_arming_current(session) && child->tgid != current->tgid &&
	    session->tasks.follow_children)
		judge(session, current, NULL, on_parenthood);
	if (!arming->has_parent || child->tgid == current->tgid)
		return;
	if (*arming->parent_name &&
	    trail_name_fits_path(arming->parent_name, trail_current_argument(scratch(session))))
		remember_parent(arming, current);
	judge(session, child, NULL, on_fork);
}

void trail_arming_exec(struct trail_session *session, const char *program)
{
	const char *name = session->arming.name;
	bool fits = trail_name_fits_path(name, program) ||
		    trail_name_fits_path(name, trail_current_argument(scratch(session)));

	judge(session, current, NULL, fits ? on_exec_of_name : on_exec_in_vain);
}

/* Context: @task need not be current, and may be under task_lock(). */
void trail_arming_rename(struct trail_session *session, struct task_struct *task, const char *comm)
{
	if (task->pid != task->tgid || task->in_execve || is_passed_over(session, task))
		return;
	settle_failed_exec(session);
	/* An Android app gives up its name again, until it is bound. */
	check_own_argument(session);
	judge(session, task, comm, on_rename);
}

void trail_arming_exit(struct trail_session *session)
{
	if (!current_candidate(session) || atomic_read(&current->signal->live))
		return;
	check_own_argument(session);
	judge(session, current, NULL, on_death);
}

/* Returns a reference, or NULL. */
static struct task_struct *get_process(pid_t pid)
{
	struct task_struct *task;

	rcu_read_lock();
	task = pid_task(find_vpid(pid), PIDTYPE_PID);
	if (task)
		get_task_struct(task);
	rcu_read_unlock();
	return task;
}

static void check_deadlines(struct trail_session *session, struct trail_candidate *candidate)
{
	struct task_struct *task = pid_task(find_vpid(candidate->tgid), PIDTYPE_PID);
	bool gone = !task || task->start_time != candidate->start_time;
	u64 now = ktime_get_ns();

	if (comm_is_enough(&session->arming, candidate) &&
	    (gone || now - candidate->renamed_ns > PATIENCE_NS))
		trail_candidates_crown(session, candidate);
	else if (gone || (candidate->doubted_ns && now - candidate->doubted_ns > GRACE_NS))
		trail_candidates_dismiss(session, candidate);
}

/* For a candidate that has written its name and then sleeps, so that no probe sees it. */
static void check_argument(struct trail_session *session, const struct trail_candidate *candidate)
{
	struct task_struct *task;

	if (!READ_ONCE(candidate->ticket) || !READ_ONCE(candidate->renamed))
		return;
	task = get_process(READ_ONCE(candidate->tgid));
	if (!task)
		return;
	judge(session, task, trail_task_argument(task, session->arming.argument), on_argument);
	put_task_struct(task);
}

/* Context: A kernel thread, whose pids are the global ones. */
static void watch(struct work_struct *work)
{
	struct trail_session *session = container_of(work, struct trail_session, arming.watch.work);
	struct trail_candidates *candidates = &session->arming.candidates;
	bool again = trail_candidates_are_open(candidates);	/* to clear up after the losers */
	struct trail_candidate *candidate;

	trail_for_each_candidate(candidate, candidates) {
		check_argument(session, candidate);
		rcu_read_lock();
		raw_spin_lock_irq(&candidates->lock);
		if (candidate->ticket && trail_candidates_are_open(candidates))
			check_deadlines(session, candidate);
		raw_spin_unlock_irq(&candidates->lock);
		rcu_read_unlock();
	}
	trail_candidates_make_room(session);
	if (again)
		queue_delayed_work(trail_workqueue, &session->arming.watch, msecs_to_jiffies(WATCH_MS));
}

static void on_running(const struct news *news)
{
	if (!news->candidate)
		took_comm(news, PAGETRAIL_FOUND_RUNNING);
}

static void on_running_as_name(const struct news *news)
{
	trail_candidates_crown_task(news->session, news->task, PAGETRAIL_FOUND_RUNNING);
}

static void examine(struct trail_session *session, struct task_struct *task)
{
	struct trail_arming *arming = &session->arming;
	const char *argument = trail_task_argument(task, arming->argument);

	rcu_read_lock();
	if (*arming->parent_name && pid_alive(task) &&
	    trail_name_fits_path(arming->parent_name, argument))
		remember_parent(arming, task);
	rcu_read_unlock();
	if (arming->not_running || task->tgid == current->tgid)
		return;
	if (trail_name_fits_path(arming->name, argument))
		judge(session, task, NULL, on_running_as_name);
	else
		judge(session, task, task->comm, on_running);
}

/* Returns how many there are, oldest first, which may be more than @room. */
static unsigned int list_processes(pid_t *pids, unsigned int room)
{
	struct task_struct *task;
	unsigned int count = 0;

	rcu_read_lock();
	for_each_process(task) {
		if (count < room)
			pids[count] = task_pid_vnr(task);
		count++;
	}
	rcu_read_unlock();
	return count;
}

/* Those that the list has no room for were born under the eyes of the hooks. */
static int scan(struct trail_session *session)
{
	unsigned int room = list_processes(NULL, 0), count, i;
	pid_t *pids = vmalloc(room * sizeof(*pids));

	if (!pids)
		return -ENOMEM;
	count = min(list_processes(pids, room), room);
	for (i = 0; i < count && trail_session_is_waiting(session); i++) {
		struct task_struct *task = get_process(pids[i]);

		if (task) {
			examine(session, task);
			put_task_struct(task);
		}
	}
	vfree(pids);
	return 0;
}

static bool copy_name(char *to, const char *from)
{
	size_t length = strnlen(from, PAGETRAIL_NAME_SIZE);

	if (length < PAGETRAIL_NAME_SIZE)
		memcpy(to, from, length);
	return length < PAGETRAIL_NAME_SIZE;
}

static int find_parent(struct trail_arming *arming, pid_t pid)
{
	struct task_struct *task;

	rcu_read_lock();
	task = pid_task(find_vpid(pid), PIDTYPE_PID);
	if (task)
		remember_parent(arming, task);
	rcu_read_unlock();
	return task ? 0 : -ESRCH;
}

/* @arming is zeroed. */
int trail_arming_init(struct trail_arming *arming, const struct pagetrail_start *start)
{
	raw_spin_lock_init(&arming->candidates.lock);
	INIT_DELAYED_WORK(&arming->watch, watch);
	if (!copy_name(arming->name, start->name) || !copy_name(arming->parent_name, start->parent_name))
		return -EINVAL;
	arming->has_parent = start->parent_pid || *arming->parent_name;
	arming->not_running = start->flags & PAGETRAIL_START_NOT_RUNNING;

	if (!*arming->name)
		return arming->has_parent || arming->not_running ? -EINVAL : 0;
	if (start->pid || start->flags & PAGETRAIL_START_ON_EXEC ||
	    (start->parent_pid && *arming->parent_name))
		return -EINVAL;
	arming->candidates.winner = TRAIL_NO_TICKET;
	arming->candidates.from_fork = IS_ENABLED(CONFIG_TRACEPOINTS) && arming->has_parent;
	return start->parent_pid ? find_parent(arming, start->parent_pid) : 0;
}

int trail_arming_start(struct trail_session *session)
{
	int error = trail_session_is_waiting(session) ? scan(session) : 0;

	if (!error && *session->arming.name)
		queue_delayed_work(trail_workqueue, &session->arming.watch, 0);
	return error;
}

void trail_arming_stop(struct trail_session *session)
{
	cancel_delayed_work_sync(&session->arming.watch);
}

/* Only TRAIL_PENDING can change later.  Context: Any. */
enum trail_verdict trail_arming_verdict(const struct trail_arming *arming, unsigned int number,
					u64 time_ns)
{
	const struct trail_candidate *candidate = &arming->candidates.all[trail_ticket_number(number)];
	u32 ticket, winner;
	bool in_time;

	if (!number)
		return TRAIL_KEEP;
	/* Pairs with trail_candidates_nominate(). */
	ticket = smp_load_acquire(&candidate->ticket);
	in_time = time_ns >= candidate->since_ns;
	/* The time is this holder's only if the ticket is the same after it. */
	smp_rmb();
	if (!ticket || !in_time || ticket != READ_ONCE(candidate->ticket))
		return TRAIL_DROP;
	winner = READ_ONCE(arming->candidates.winner);
	if (winner == TRAIL_NO_TICKET)
		return TRAIL_PENDING;
	return winner == ticket ? TRAIL_KEEP : TRAIL_DROP;
}
