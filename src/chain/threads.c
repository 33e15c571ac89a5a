#include "chain/threads.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct {
  task_function *function;
  void *context;
  size_t tasks;
  atomic_size_t next_task, next_worker;
} task_queue;

static void drain(task_queue *queue, size_t worker) {
  size_t task;
  while ((task = atomic_fetch_add(&queue->next_task, 1)) < queue->tasks)
    queue->function(queue->context, task, worker);
}

static void *help(void *argument) {
  task_queue *queue = argument;
  drain(queue, atomic_fetch_add(&queue->next_worker, 1));
  return NULL;
}

void run_tasks(task_function *function, void *context, size_t tasks,
               size_t threads) {
  task_queue queue = {function, context, tasks, 0, 1};
  pthread_t helpers[MOST_THREADS];
  size_t started = 0;
  while (started + 1 < threads && started + 1 < tasks &&
         started + 1 < MOST_THREADS &&
         pthread_create(&helpers[started], NULL, help, &queue) == 0)
    started++;
  drain(&queue, 0);
  for (size_t i = 0; i < started; i++)
    pthread_join(helpers[i], NULL);
}
