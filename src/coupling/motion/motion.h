/* Motion coupling: the host sends motion and takes force. docs/motion-coupling.md has the method.
 *
 * Each place where the server pushes on the host is a port: a contact, or the inertia of a node.
 * A port has three axes, a force and a coasting velocity. The mobility relates those of all ports,
 * and each trial corrects the forces until the host's own answer meets every port's law. */
#ifndef PCS_MOTION_MOTION_H
#define PCS_MOTION_MOTION_H

#include "base/memory.h"
#include "base/vector.h"
#include "coupling/coupling.h"
#include "coupling/motion/scheme.h"
#include "geometry/grid.h"

enum { PCS_MOST_PORTS = 1024 };

typedef enum pcs_port_kind {
    PCS_PORT_PLANE,
    PCS_PORT_SPHERES,
    PCS_PORT_PENALTY,
    PCS_PORT_MASS
} pcs_port_kind;

typedef struct pcs_port {
    pcs_port_kind kind;
    uint32_t node;  /* among the server nodes */
    uint32_t other; /* a node and plane's index in `pairs`, or the second sphere */

    /* Kept from step to step. Vectors are in the port's axes. */
    double force[3];
    pcs_contact_state state;
    uint32_t rows;     /* of its mobility that are known */
    uint32_t idle;     /* steps since it last carried load */
    double closing;    /* penalty: the speed at which it last closed */
    pcs_impact impact; /* a landing that the next step completes, if its speed is not zero */
    double calm;       /* the normal acceleration that the host had of its own, before the load */
    bool struck;       /* its force stopped an approach */
    double refund[3];  /* see pcs_echo_refund */
    pcs_trace echo[3]; /* of its impacts, at the start of the step */
    double gap;

    /* Kept from trial to trial. */
    bool was_loaded;           /* in the previous step */
    pcs_impact landing;        /* `impact` of the previous step */
    bool has_seen;             /* the next two are set */
    double seen_force[3];      /* of the previous response */
    double seen[3];            /* its coasting velocity */
    uint32_t group, tries;     /* of its probes; group 0 is not being probed */
    double probe, probe_speed; /* their force, and the response that is aimed at */

    /* Measured in each trial. */
    vec3 axes[3];
    vec3 point;
    double friction;
    double velocity[3], before[3]; /* coasting, at the end and at the start of the step */
    double approach;
    double offset[3];           /* contacts: the law holds for velocity + offset */
    double target[3], slope[3]; /* other ports: the force due, and minus its rate with velocity */
    double elastic, energy;     /* penalty: the spring's force and energy */
    double mobility;            /* the largest along its axes [m/s/N], once known */
    double travel;              /* the sum of those since the force last changed [m/s] */
    double noise;               /* what the last response that was used may have lacked [m/s] */
    double error;               /* of its law [m/s] */
} pcs_port;

/* Where the exchanges of one step have got to. */
typedef struct pcs_iteration {
    uint32_t exchanges, corrections;
    bool opening; /* the initial accelerations are still being measured */
    bool held;    /* the force returned was the one before */
    bool converged;
    double moved;     /* the largest change of velocity from the trial before [m/s] */
    double travel;    /* the sum of those since the force last changed [m/s] */
    double noise;     /* what the last response that was used may have lacked [m/s] */
    double error;     /* before the last correction [m/s] */
    double tolerance; /* m/s */
    double shift;     /* the last correction's proximal term, as a fraction of a port's mobility */
    double restraint; /* the error that this term left [m/s] */
    double caution;   /* the least shift that the next correction may use */
    pcs_solver_tally tally;
} pcs_iteration;

/* What has been found out about the host. */
typedef struct pcs_host_traits {
    double lag;      /* the fraction of a change that one response of the host still lacks */
    double mobility; /* of the last port probed [1/kg] */
    double scale;    /* its response over what the mobility that it gives would have it be */
    double theta;    /* see pcs_host_formula_make */
    double misfit;   /* recent distance between its positions and its declared formula [m] */
    double jolt;     /* h times the last second difference of its velocities [m] */
    double strays;   /* successive steps that went too far, or (negative) not far enough */
    double credit;   /* jumps of velocity that fitted the formula, less those that did not */
} pcs_host_traits;

typedef struct pcs_motion_state {
    double t, h, previous_h;
    pcs_trace *traces; /* three for each node, then gap and slip in the axes of each pair */
    pcs_frame *frames;
    pcs_port *ports;
    size_t port_count, port_capacity;
    /* d acceleration / d force between ports [1/kg], of order 3 port_count. With the host's
     * mobility, it is what this step has found that to lack. */
    double *learned;
    size_t learned_capacity;
    int given; /* which of the coupling's buffers holds the host's mobility, or PCS_NONE */
    pcs_host_traits host;
    pcs_energy energy;
    pcs_totals totals;
    pcs_iteration iteration;
    double *opening; /* first step: each trace's initial acceleration */

    /* What replies and snapshots point to. */
    double *force, *reaction, *position, *velocity, *planes;
    pcs_impact *impacts;
    size_t impact_count, impact_capacity;
    pcs_contact *contacts;
    size_t contact_capacity;
} pcs_motion_state;

typedef struct pcs_plane_pair {
    uint32_t node; /* among the server nodes */
    uint32_t plane;
} pcs_plane_pair;

/* A plane at the end of the trial. */
typedef struct pcs_placed_plane {
    pcs_frame carrier;
    vec3 point, axes[3];
} pcs_placed_plane;

typedef struct pcs_motion {
    pcs_coupling base;
    const pcs_model *model;
    pcs_solver *solver;
    bool contact_only;
    double tolerance; /* relative */
    /* A learned mobility is positive once this fraction of each port's own is added to it. Being
     * below the tolerance, it lets one correction cross the whole range of redundant forces. */
    double least_mobility;
    size_t node_count, pair_count, trace_count, order;
    pcs_plane_pair *pairs;
    bool *unmeasured; /* of each trace: its initial acceleration was not given */
    const char *warning;
    pcs_motion_state states[PCS_STATE_SLOTS];
    double *given[PCS_STATE_SLOTS]; /* h-free like `learned`, of order `order` */

    /* Scratch. */
    pcs_placed_plane *planes;
    pcs_trace *origin, *expected;
    vec3 *loads;
    bool *has_port; /* of each pair */
    pcs_sphere_grid grid;
    double *mobility; /* d coasting velocity / d force between ports */
    double *numbers;
    uint32_t *indices;
    pcs_contact_state *port_states;
    size_t mobility_capacity, number_capacity, index_capacity, port_state_capacity;
    pcs_pool pool;
} pcs_motion;

/* One trial. */
typedef struct pcs_exchange {
    pcs_motion *motion;
    const pcs_motion_state *from;
    const pcs_motion_state *last; /* NULL: the motion is a prediction */
    pcs_motion_state *to;
    pcs_host_formula scheme;
    const pcs_trace *start; /* of the step */
    const pcs_trace *end;   /* the response, or else what we expect it to be */
    double speed;           /* the scale of the step's changes of velocity [m/s] */
    double tolerance;       /* m/s */
} pcs_exchange;

static inline const pcs_node *pcs_motion_node(const pcs_motion *motion, size_t slot) {
    return &motion->model->nodes[motion->model->server_nodes[slot]];
}

static inline bool pcs_port_has_plane(const pcs_port *port) {
    return port->kind == PCS_PORT_PLANE || port->kind == PCS_PORT_PENALTY;
}

static inline const pcs_plane *pcs_port_plane(const pcs_motion *motion, const pcs_port *port) {
    return &motion->model->planes[motion->pairs[port->other].plane];
}

static inline bool pcs_port_is_rigid(const pcs_port *port) {
    return port->kind == PCS_PORT_PLANE || port->kind == PCS_PORT_SPHERES;
}

static inline bool pcs_port_is_loaded(const pcs_port *port) {
    return port->kind != PCS_PORT_MASS && port->force[0] > 0;
}

/* A contact without friction pushes along one axis only. */
static inline uint32_t pcs_port_rows(const pcs_port *port) {
    return port->kind == PCS_PORT_MASS || port->friction > 0 ? 3 : 1;
}

static inline bool pcs_port_is_known(const pcs_port *port) {
    return port->rows >= pcs_port_rows(port);
}

/* At the end of the step that `scheme` belongs to. */
static inline pcs_trace pcs_port_next_echo(const pcs_host_formula *scheme, const pcs_port *port,
                                           size_t axis) {
    double force = port->refund[axis] + (port->struck ? port->force[axis] : 0);
    return pcs_echo_advance(scheme, &port->echo[axis], force);
}

/* The first of the port's three traces; spheres have none of their own. */
static inline size_t pcs_port_trace(const pcs_motion *motion, const pcs_port *port) {
    return 3 * (port->kind == PCS_PORT_MASS ? port->node : motion->node_count + port->other);
}

/* A vector of the port's axes, in the world's. */
static inline vec3 pcs_port_to_world(const pcs_port *port, const double local[3]) {
    return v3_step(v3_step(v3_scale(local[0], port->axes[0]), local[1], port->axes[1]), local[2],
                   port->axes[2]);
}

/* state.c */
void pcs_motion_state_init(pcs_motion *motion, pcs_motion_state *state);
void pcs_motion_state_free(pcs_motion_state *state);
/* Copies the ports that are still in use, and their mobility. False: no memory. */
bool pcs_motion_carry_ports(const pcs_motion_state *from, pcs_motion_state *to, uint32_t most_idle);
pcs_status pcs_motion_add_port(pcs_motion_state *state, pcs_port port, pcs_error *error);
/* Gives the state a buffer for the host's mobility that no other state uses. False: no memory. */
bool pcs_motion_claim_buffer(pcs_motion *motion, pcs_motion_state *state);
void pcs_motion_archive(pcs_coupling *coupling, size_t slot, pcs_archive *archive);

/* ports.c */
void pcs_motion_place_planes(pcs_motion *motion, const pcs_frame *frames, double t);
/* Sets q and v of every trace from the host's motion, for the planes as placed. */
void pcs_motion_observe(const pcs_motion *motion, const double *position, const double *velocity,
                        pcs_trace *traces);
/* Measures the ports, and opens one for each contact whose law is broken or nearly so. */
pcs_status pcs_motion_survey(pcs_exchange *x, pcs_error *error);
/* Sets each port's mobility and error, and the exchange's scales. Returns the largest error. */
double pcs_motion_judge(pcs_exchange *x);

/* mobility.c */
/* Fills motion->mobility. False: no memory. */
bool pcs_motion_gather_mobility(pcs_exchange *x);
/* Improves the learned mobility from the response. False: no memory. */
bool pcs_motion_learn(pcs_exchange *x);
/* Drops all that was learned. False: no memory. */
bool pcs_motion_forget(pcs_exchange *x);
/* Adds probing forces if a port that matters is not yet known. */
bool pcs_motion_probe(pcs_exchange *x);

/* correct.c */
/* A proximal term, as a fraction of each port's mobility. It starts at `first`, and falls as far as
 * `least` while it leaves more than the error `allowed` [m/s]. */
typedef struct pcs_proximal {
    double first, least, allowed;
} pcs_proximal;

/* Sets the ports' forces to those that meet their laws if the mobility is right, and their
 * velocities to the ones that would follow. */
pcs_status pcs_motion_correct(pcs_exchange *x, pcs_proximal proximal, pcs_error *error);

/* formula.c */
/* Fails if the host's positions show that it does not use the declared step and method. */
pcs_status pcs_motion_check_formula(pcs_exchange *x, pcs_error *error);

/* ledger.c */
/* Sets the forces on the host, the impacts, the energies and the totals. False: no memory. */
bool pcs_motion_account(pcs_exchange *x);
void pcs_motion_store_energy(const pcs_motion *motion, const pcs_host_formula *scheme,
                             pcs_motion_state *state);
bool pcs_motion_snapshot(pcs_coupling *coupling, size_t slot, pcs_snapshot *snapshot);

/* iteration.c */
pcs_status pcs_motion_choose_force(pcs_exchange *x, pcs_error *error);
#define pcs_motion_too_large(error)                                                                \
    pcs_fail((error), PCS_NOT_CONVERGED, "the host's motion is too large to compute with")

/* exchange.c */
pcs_status pcs_motion_trial(pcs_coupling *coupling, const pcs_trial_slots *slots,
                            const pcs_request *request, pcs_reply *reply, pcs_error *error);

#endif
