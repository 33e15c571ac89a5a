/* Threads that live within one call, and so survive fork(). */
#ifndef ERGODIC_CHAIN_THREADS_H
#define ERGODIC_CHAIN_THREADS_H

#include <stddef.h>

enum { MOST_THREADS = 256 };

/* `worker` is below the number of threads, and picks the scratch to use. */
typedef void task_function(void *context, size_t task, size_t worker);

/* Runs every task once. The caller's thread is worker 0, and with one thread it
 * is the only one, so that its tasks may call R. */
void run_tasks(task_function *function, void *context, size_t tasks,
               size_t threads);

#endif
