/* The sessions of a server, and which thread has each. A session that has ended stays for a
 * while, to answer a resent `close` and to say why it is gone. */
#ifndef PCS_SERVER_TABLE_H
#define PCS_SERVER_TABLE_H

#include "job.h"
#include "repeat.h"
#include "threads.h"

#include <sys/types.h>

enum { PCS_TOKEN_SIZE = 65 };

/* The connection that a request came by. */
typedef struct pcs_peer {
    uint64_t name;  /* differs between connections */
    int descriptor; /* of its socket; negative if there is none */
} pcs_peer;

typedef struct pcs_slot {
    char id[PCS_ID_LENGTH + 1];
    char token[PCS_TOKEN_SIZE];          /* or empty */
    char results[PCS_RESULTS_NAME_SIZE]; /* or empty */

    /* Under the table's lock. */
    struct pcs_slot *next;
    bool taken, ended;
    unsigned waiting;
    pcs_session_status shown; /* as of the last time that the slot was given back */
    double shown_heard;

    /* These belong to the thread that has taken the slot. */
    pcs_job job;
    pcs_last_exchange last;
    pcs_peer host;
    ino_t host_socket; /* tells its connection from a later one with the same descriptor */
    double heard, counted;
    double lost; /* when the host's connection was found closed, or zero */
    char epitaph[256];
} pcs_slot;

typedef struct pcs_session_table {
    pthread_mutex_t lock;
    pthread_cond_t given_back;
    pcs_slot *open, *ended; /* newest first */
    size_t open_count, most_open;
    bool closed; /* to new sessions */
} pcs_session_table;

void pcs_table_init(pcs_session_table *table, size_t most_open);
/* Every session must have ended. */
void pcs_table_free(pcs_session_table *table);

/* Takes the slot that has this token, or else a new one, whose job has no engine yet. `results` may
 * be NULL, or empty to use the id. If an open session has that folder, this fails and copies the
 * session's id to `holder`. */
pcs_status pcs_table_admit(pcs_session_table *table, const char *token, const char *results,
                           pcs_slot **slot, char holder[PCS_ID_LENGTH + 1], pcs_error *error);
/* Waits while another thread has the slot. */
pcs_status pcs_table_take(pcs_session_table *table, const char *id, pcs_slot **slot,
                          pcs_error *error);
/* Takes an open session for which `wanted` holds, if there is one. With a deadline that is not
 * zero, it waits until then for sessions that are taken. */
pcs_slot *pcs_table_take_any(pcs_session_table *table,
                             bool (*wanted)(pcs_slot *slot, void *context), void *context,
                             double deadline);
/* A slot whose job has no engine ends here, and one that never had a job is freed. */
void pcs_table_give_back(pcs_session_table *table, pcs_slot *slot);

/* Whether a thread has the session with this id or token. Either may be NULL. */
bool pcs_table_is_working(pcs_session_table *table, const char *id, const char *token);
/* Refuses new sessions from now on, and returns how many are open. */
size_t pcs_table_close(pcs_session_table *table);
/* Encodes `answer` with the status of every open session. It waits for none. */
pcs_status pcs_table_report(pcs_session_table *table, pcs_answer *answer, msgpack_sbuffer *buffer,
                            pcs_error *error);

#endif
