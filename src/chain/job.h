/* Work on a thread of its own, which leaves the caller free to hear an
 * interrupt while it waits. */
#ifndef ERGODIC_CHAIN_JOB_H
#define ERGODIC_CHAIN_JOB_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef struct {
  void (*work)(void *context);
  void *context;
  atomic_bool cancelled; /* the work should return as soon as it can */
  bool done;
  pthread_t thread;
  pthread_mutex_t lock;
  pthread_cond_t finished;
} job;

/* False where no thread can be had. Otherwise job_end() must follow. */
bool job_begin(job *j);

/* Waits a moment at most, and says whether the work is done. */
bool job_wait(job *j);

/* Cancels what is left of the work, and joins its thread. */
void job_end(job *j);

#endif
