#include "base/pipeline.h"

#include <pthread.h>
#include <signal.h>

#include "base/clock.h"
#include "base/host.h"
#include "base/memory.h"

#define NANOS_BETWEEN_HOST_CHECKS 50000000
/* Enough for GS_MAX_DEPTH levels of any recursion here. Some C libraries default to far less. */
#define WORKER_STACK_BYTES ((size_t)2 << 20)

typedef struct task {
    bool worked;
    gs_status status;
    gs_error error;
} task;

/* Tasks are numbered, and task n lives in slot n modulo the count. consumed <= claimed <= produced. */
typedef struct run {
    const gs_pipeline *pipeline;
    size_t slot_count;
    task *tasks;
    pthread_t *workers;
    unsigned worker_count;
    bool workers_started;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    size_t produced, claimed, consumed;
    bool producing, consuming, exhausted;
    gs_status status;
    gs_error *error;
} run;

static task *task_at(const run *r, size_t number)
{
    return &r->tasks[number % r->slot_count];
}

static void *slot_at(const run *r, size_t number)
{
    return (char *)r->pipeline->slots + number % r->slot_count * r->pipeline->slot_size;
}

static bool is_over(const run *r)
{
    return r->status != GS_OK || (r->exhausted && !r->producing && r->consumed == r->produced);
}

static void stop(run *r, gs_status status, const gs_error *error)
{
    if (r->status == GS_OK && status != GS_OK) {
        r->status = status;
        *r->error = *error;
    }
}

/* Each step is entered and left with the lock held, and drops it around its callback. */

static void produce(run *r)
{
    size_t number = r->produced;
    task *t = task_at(r, number);
    bool finished = false;
    r->producing = true;
    t->worked = false;
    pthread_mutex_unlock(&r->lock);
    t->status = r->pipeline->produce(r->pipeline->context, slot_at(r, number), &finished, &t->error);
    pthread_mutex_lock(&r->lock);
    r->producing = false;
    /* A failure takes its turn like a task, since an earlier task may still fail. */
    if (t->status != GS_OK || !finished)
        r->produced++;
    if (t->status != GS_OK || finished)
        r->exhausted = true;
}

static void work(run *r)
{
    size_t number = r->claimed++;
    task *t = task_at(r, number);
    pthread_mutex_unlock(&r->lock);
    if (t->status == GS_OK && r->pipeline->work)
        t->status = r->pipeline->work(r->pipeline->context, slot_at(r, number), &t->error);
    pthread_mutex_lock(&r->lock);
    t->worked = true;
    if (t->status != GS_OK)
        r->exhausted = true;
}

static void consume(run *r)
{
    size_t number = r->consumed;
    task *t = task_at(r, number);
    r->consuming = true;
    pthread_mutex_unlock(&r->lock);
    if (t->status == GS_OK)
        t->status = r->pipeline->consume(r->pipeline->context, slot_at(r, number), &t->error);
    pthread_mutex_lock(&r->lock);
    r->consuming = false;
    r->consumed++;
    stop(r, t->status, &t->error);
}

/* Takes the most urgent step that this thread may, or waits for one. */
static void step(run *r, bool is_caller)
{
    bool host_bound = r->pipeline->produce_calls_host;
    bool can_produce =
        !r->exhausted && !r->producing && r->produced - r->consumed < r->slot_count && (is_caller || !host_bound);
    bool can_work = r->claimed < r->produced;
    bool can_consume = !r->consuming && r->consumed < r->claimed && task_at(r, r->consumed)->worked;

    /* Producing comes first where no other thread can do it, or it would show whether others are worth starting.
     * Otherwise a thread works on what it has just produced, which is still in its cache. */
    if (can_produce && (host_bound || !r->workers_started || !(can_consume || can_work))) {
        produce(r);
    } else if (can_consume) {
        consume(r);
    } else if (can_work) {
        work(r);
    } else {
        pthread_cond_wait(&r->changed, &r->lock);
        return;
    }
    pthread_cond_broadcast(&r->changed);
}

static void *run_worker(void *argument)
{
    run *r = argument;
    pthread_mutex_lock(&r->lock);
    while (!is_over(r))
        step(r, false);
    pthread_mutex_unlock(&r->lock);
    return NULL;
}

/* A thread that cannot start is no failure: the others do its share. */
static void start_workers(run *r)
{
    r->workers_started = true;
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return;
    pthread_attr_setstacksize(&attributes, WORKER_STACK_BYTES);

    /* Signals are for the host's own threads. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    while (r->worker_count + 1 < r->pipeline->threads &&
           pthread_create(&r->workers[r->worker_count], &attributes, run_worker, r) == 0)
        r->worker_count++;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
}

static void check_host(run *r)
{
    gs_error error;
    pthread_mutex_unlock(&r->lock);
    gs_status status = gs_host_check(r->pipeline->host, &error);
    pthread_mutex_lock(&r->lock);
    stop(r, status, &error);
    pthread_cond_broadcast(&r->changed);
}

static void run_caller(run *r)
{
    int64_t next_check = gs_clock_now() + NANOS_BETWEEN_HOST_CHECKS;
    pthread_mutex_lock(&r->lock);
    while (!is_over(r)) {
        step(r, true);
        if (r->produced > 1 && !r->workers_started)
            start_workers(r);
        if (gs_clock_now() >= next_check) {
            check_host(r);
            next_check = gs_clock_now() + NANOS_BETWEEN_HOST_CHECKS;
        }
    }
    pthread_mutex_unlock(&r->lock);
    for (unsigned i = 0; i < r->worker_count; i++)
        pthread_join(r->workers[i], NULL);
}

gs_status gs_pipeline_run(const gs_pipeline *pipeline, gs_error *error)
{
    run r = {
        .pipeline = pipeline,
        .slot_count = gs_pipeline_slot_count(pipeline->threads) + pipeline->extra_slots,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
        .error = error,
    };
    r.status = gs_allocate(r.tasks, r.slot_count, error);
    if (r.status == GS_OK)
        r.status = gs_allocate(r.workers, pipeline->threads, error);
    if (r.status == GS_OK)
        run_caller(&r);
    free(r.tasks);
    free(r.workers);
    pthread_cond_destroy(&r.changed);
    pthread_mutex_destroy(&r.lock);
    return r.status;
}
