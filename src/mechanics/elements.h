/* The parts of a multibody system's methods, shared among the files of this folder. */
#ifndef PCS_MECHANICS_ELEMENTS_H
#define PCS_MECHANICS_ELEMENTS_H

#include "mechanics/multibody.h"

extern const pcs_dynamics_methods pcs_multibody_methods;

static inline pcs_ends pcs_element_ends(const pcs_point points[2], const pcs_instant *at) {
    return pcs_ends_of(points[0].mover, points[1].mover, at);
}

/* joints.c */
size_t pcs_joint_equation_count(const pcs_joint *joint);
/* Of a revolute or prismatic joint. */
double pcs_joint_coordinate(const pcs_joint_element *element, const pcs_instant *at);
void pcs_joint_gradient(const pcs_joint_element *element, const pcs_instant *at,
                        double gradient[PCS_LOCAL]);
void pcs_multibody_evaluate(pcs_dynamics *self, const pcs_instant *at,
                            const pcs_equations *equations);
void pcs_add_constraint_matrix(const pcs_multibody *multibody, const pcs_instant *at,
                               const pcs_matrix_weights *weights, pcs_sink *sink);

/* tracks.c */
bool pcs_track_prepare(pcs_track_element *element, pcs_pool *pool);
size_t pcs_track_nearest_segment(const pcs_track *track, vec3 position);
pcs_measure pcs_track_offset(const pcs_track_element *element, const pcs_instant *at, size_t which);
void pcs_multibody_select_modes(pcs_dynamics *self, const pcs_instant *at, double *q);

/* forces.c */
void pcs_multibody_add_forces(pcs_dynamics *self, const pcs_instant *at, unsigned kinds, double *f);
void pcs_add_spring_matrix(const pcs_multibody *multibody, const pcs_instant *at,
                           const pcs_matrix_weights *weights, pcs_sink *sink);
double pcs_spring_energy(const pcs_multibody *multibody, const pcs_instant *at);

#endif
