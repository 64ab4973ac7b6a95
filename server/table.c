#include "table.h"

#include "proto/text.h"

enum { MOST_ENDED = 256, MOST_WAITING = 8 };

void pcs_table_init(pcs_session_table *table, size_t most_open) {
    *table = (pcs_session_table){.most_open = most_open};
    pthread_mutex_init(&table->lock, NULL);
    pcs_condition_init(&table->given_back);
}

static void free_first(pcs_slot **list) {
    pcs_slot *slot = *list;
    *list = slot->next;
    pcs_forget_exchange(&slot->last);
    free(slot);
}

void pcs_table_free(pcs_session_table *table) {
    while (table->ended)
        free_first(&table->ended);
    pthread_cond_destroy(&table->given_back);
    pthread_mutex_destroy(&table->lock);
}

/* `member` is the offset of one of the slot's names. */
static pcs_slot *find(pcs_slot *list, size_t member, const char *name) {
    if (!name || !*name)
        return NULL;
    while (list && strcmp((const char *)list + member, name) != 0)
        list = list->next;
    return list;
}

#define FIND(list, member, name) find(list, offsetof(pcs_slot, member), name)

/* The slot may be gone afterwards. The wait has no deadline of its own: the client pings. */
static pcs_status wait_for(pcs_session_table *table, pcs_slot *slot, pcs_error *error) {
    if (slot->waiting >= MOST_WAITING)
        return pcs_fail(error, PCS_LIMIT, "%d requests are already waiting for this session",
                        MOST_WAITING);
    slot->waiting++;
    while (slot->taken)
        pthread_cond_wait(&table->given_back, &table->lock);
    slot->waiting--;
    return PCS_OK;
}

static pcs_status add_slot(pcs_session_table *table, const char *token, const char *results,
                           pcs_slot **slot, pcs_error *error) {
    if (table->closed)
        return pcs_fail(error, PCS_INTERRUPTED, "the server is stopping");
    if (table->open_count >= table->most_open)
        return pcs_fail(error, PCS_LIMIT, "the server already has its limit of %zu sessions",
                        table->most_open);
    char id[PCS_ID_LENGTH + 1];
    PCS_TRY(pcs_random_id(id, error));
    pcs_slot *made = calloc(1, sizeof *made);
    if (!made)
        return pcs_out_of_memory(error);
    memcpy(made->id, id, sizeof id);
    snprintf(made->token, sizeof made->token, "%s", token ? token : "");
    snprintf(made->results, sizeof made->results, "%s", !results ? "" : *results ? results : id);
    made->next = table->open;
    table->open = made;
    table->open_count++;
    *slot = made;
    return PCS_OK;
}

static pcs_status admit(pcs_session_table *table, const char *token, const char *results,
                        pcs_slot **slot, char holder[PCS_ID_LENGTH + 1], pcs_error *error) {
    while ((*slot = FIND(table->open, token, token)) && (*slot)->taken)
        PCS_TRY(wait_for(table, *slot, error));
    if (*slot)
        return PCS_OK;
    const pcs_slot *other = FIND(table->open, results, results);
    if (!other)
        return add_slot(table, token, results, slot, error);
    memcpy(holder, other->id, sizeof other->id);
    return pcs_fail(error, PCS_BAD_INPUT, "another session is recording in \"%s\"", results);
}

pcs_status pcs_table_admit(pcs_session_table *table, const char *token, const char *results,
                           pcs_slot **slot, char holder[PCS_ID_LENGTH + 1], pcs_error *error) {
    pthread_mutex_lock(&table->lock);
    pcs_slot *found = NULL;
    pcs_status status = admit(table, token, results, &found, holder, error);
    if (status == PCS_OK) {
        found->taken = true;
        *slot = found;
    }
    pthread_mutex_unlock(&table->lock);
    return status;
}

pcs_status pcs_table_take(pcs_session_table *table, const char *id, pcs_slot **slot,
                          pcs_error *error) {
    pthread_mutex_lock(&table->lock);
    pcs_slot *found = FIND(table->open, id, id);
    if (!found)
        found = FIND(table->ended, id, id);
    pcs_status status = PCS_OK;
    if (!found)
        status = pcs_fail(error, PCS_NO_SESSION,
                          "there is no session \"%.64s\": it ended long ago, or the server has "
                          "been restarted",
                          id);
    else if (found->taken)
        status = wait_for(table, found, error);
    if (status == PCS_OK) {
        found->taken = true;
        *slot = found;
    }
    pthread_mutex_unlock(&table->lock);
    return status;
}

pcs_slot *pcs_table_take_any(pcs_session_table *table,
                             bool (*wanted)(pcs_slot *slot, void *context), void *context,
                             double deadline) {
    pthread_mutex_lock(&table->lock);
    pcs_slot *slot;
    do {
        slot = table->open;
        while (slot && (slot->taken || !wanted(slot, context)))
            slot = slot->next;
    } while (!slot && table->open && deadline > 0 &&
             pcs_wait_until(&table->given_back, &table->lock, deadline));
    if (slot)
        slot->taken = true;
    pthread_mutex_unlock(&table->lock);
    return slot;
}

/* Moves the slot to the ended ones, and frees those of them that nobody can ask for any more. */
static void retire(pcs_session_table *table, pcs_slot *slot) {
    pcs_slot **link = &table->open;
    while (*link != slot)
        link = &(*link)->next;
    *link = slot->next;
    table->open_count--;
    slot->ended = true;
    slot->next = table->ended;
    table->ended = slot;

    size_t kept = 0;
    for (link = &table->ended; *link;) {
        bool in_use = (*link)->taken || (*link)->waiting > 0;
        if (!in_use && (kept >= MOST_ENDED || !(*link)->epitaph[0])) {
            free_first(link);
        } else {
            kept++;
            link = &(*link)->next;
        }
    }
}

void pcs_table_give_back(pcs_session_table *table, pcs_slot *slot) {
    pthread_mutex_lock(&table->lock);
    slot->taken = false;
    slot->shown = slot->job.status;
    slot->shown_heard = slot->heard;
    if (slot->waiting > 0 || table->closed)
        pthread_cond_broadcast(&table->given_back);
    if (!slot->ended && !slot->job.engine)
        retire(table, slot);
    pthread_mutex_unlock(&table->lock);
}

bool pcs_table_is_working(pcs_session_table *table, const char *id, const char *token) {
    pthread_mutex_lock(&table->lock);
    const pcs_slot *slot = id ? FIND(table->open, id, id) : FIND(table->open, token, token);
    bool working = slot ? slot->taken || slot->waiting > 0 : table->closed && table->open;
    pthread_mutex_unlock(&table->lock);
    return working;
}

size_t pcs_table_close(pcs_session_table *table) {
    pthread_mutex_lock(&table->lock);
    table->closed = true;
    size_t count = table->open_count;
    pthread_mutex_unlock(&table->lock);
    return count;
}

static pcs_session_status status_of(pcs_slot *slot, double now) {
    if (!slot->taken)
        pcs_job_count(&slot->job);
    pcs_session_status status = slot->taken ? slot->shown : slot->job.status;
    if (!status.status)
        status = (pcs_session_status){.status = "opening"};
    else if (slot->taken)
        status.status = "working";
    else if (slot->lost > 0)
        status.status = "disconnected";
    status.session = slot->id;
    status.idle = slot->taken ? 0 : now - slot->shown_heard;
    return status;
}

pcs_status pcs_table_report(pcs_session_table *table, pcs_answer *answer, msgpack_sbuffer *buffer,
                            pcs_error *error) {
    pthread_mutex_lock(&table->lock);
    size_t count = table->open_count;
    pcs_session_status *sessions = calloc(count + 1, sizeof *sessions);
    answer->sessions = sessions;
    answer->session_count = count;
    double now = pcs_clock();
    for (pcs_slot *slot = table->open; sessions && slot; slot = slot->next)
        sessions[--count] = status_of(slot, now);
    pcs_status status =
        sessions ? pcs_encode_answer(answer, false, buffer, error) : pcs_out_of_memory(error);
    pthread_mutex_unlock(&table->lock);
    free(sessions);
    return status;
}
