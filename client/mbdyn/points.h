/* The model's nodes and frames as points on MBDyn's nodes. */
#ifndef PCS_MBDYN_POINTS_H
#define PCS_MBDYN_POINTS_H

#include "base/memory.h"
#include "mbdyn/wire.h"
#include "model/model.h"

typedef struct pcs_mbdyn_points {
    const pcs_model *model;
    size_t count;       /* the nodes that MBDyn places, in file order, then the frames */
    size_t first_frame; /* among the points */
    bool both_sides;    /* the model has host nodes, and MBDyn tells all there is to record */

    /* The last motion: of the server nodes, of the frames, and of all nodes. */
    double *position, *velocity;
    pcs_frame *frames;
    double *all_position, *all_velocity;
    pcs_pool pool;
} pcs_mbdyn_points;

/* Refuses a model that MBDyn cannot be the host of. */
pcs_status pcs_mbdyn_points_init(pcs_mbdyn_points *points, const pcs_model *model,
                                 pcs_error *error);
void pcs_mbdyn_points_free(pcs_mbdyn_points *points);

/* Whether the model describes parts of the host, for which the deck stands in. */
bool pcs_mbdyn_has_host_parts(const pcs_model *model);

/* Writes the element that the deck includes. */
pcs_status pcs_mbdyn_points_write(const pcs_mbdyn_points *points, const char *path,
                                  const char *socket_path, pcs_error *error);

/* Takes the motion on the wire, as it was `earlier` seconds before if each of MBDyn's nodes kept
 * its velocities. */
void pcs_mbdyn_points_take_motion(pcs_mbdyn_points *points, const pcs_mbdyn_wire *wire,
                                  double earlier);
void pcs_mbdyn_points_give_forces(const pcs_mbdyn_points *points, const pcs_reply *reply,
                                  pcs_mbdyn_wire *wire);

#endif
