#include "chain/job.h"

#include <time.h>

static const long SECOND = 1000000000, MOMENT = 20000000; /* in nanoseconds */

static void *do_work(void *argument) {
  job *j = argument;
  j->work(j->context);
  pthread_mutex_lock(&j->lock);
  j->done = true;
  pthread_mutex_unlock(&j->lock);
  pthread_cond_signal(&j->finished);
  return NULL;
}

static void release(job *j) {
  pthread_cond_destroy(&j->finished);
  pthread_mutex_destroy(&j->lock);
  j->cancelled = j->done = false;
}

bool job_begin(job *j) {
  pthread_mutex_init(&j->lock, NULL);
  pthread_cond_init(&j->finished, NULL);
  const bool begun = pthread_create(&j->thread, NULL, do_work, j) == 0;
  if (!begun)
    release(j);
  return begun;
}

bool job_wait(job *j) {
  struct timespec until;
  clock_gettime(CLOCK_REALTIME, &until);
  until.tv_sec += (until.tv_nsec + MOMENT) / SECOND;
  until.tv_nsec = (until.tv_nsec + MOMENT) % SECOND;
  pthread_mutex_lock(&j->lock);
  if (!j->done)
    pthread_cond_timedwait(&j->finished, &j->lock, &until);
  const bool done = j->done;
  pthread_mutex_unlock(&j->lock);
  return done;
}

void job_end(job *j) {
  j->cancelled = true;
  pthread_join(j->thread, NULL);
  release(j);
}
