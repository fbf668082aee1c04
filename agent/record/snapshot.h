/* Turns live tables and open waits into a profile, while recording goes on. A site is locked only while it is copied.
 * For the thread that called recorder_start. */
#ifndef JLOCKPROF_RECORD_SNAPSHOT_H
#define JLOCKPROF_RECORD_SNAPSHOT_H

#include "record/recorder.h"

/* identity gives the fields of the recording that the recorder cannot know. The profile borrows from both. False if
 * memory was short. Either way the caller frees the profile. */
bool snapshot_take(struct recorder *recorder, const struct recording *identity, uint64_t now_ns,
                   struct profile *profile);

/* Just the total that a profile would have, and the number of open waits. */
struct amount snapshot_total(struct recorder *recorder, uint64_t now_ns, size_t *open);

/* Takes the next wait off the log's queue. Its thread's name goes into arena; a wait for which that fails is counted
 * as dropped, and passed over. False if there is none. */
bool snapshot_next_logged(struct recorder *recorder, struct thread_wait *wait, struct arena *arena);

#endif
