#include "contact/penalty.h"

/* chi in F = K depth^n (1 + chi rate / approach). */
static double hysteresis_factor(pcs_penalty_law law, double e) {
    switch (law) {
    case PCS_HUNT_CROSSLEY:
        return 1.5 * (1 - e);
    case PCS_LANKARANI_NIKRAVESH:
        return 0.75 * (1 - e * e);
    case PCS_FLORES:
        return 1.6 * (1 - e) / e;
    default:
        return 0;
    }
}

pcs_penalty_force pcs_penalty_at(const pcs_material *material, double gap, const double velocity[3],
                                 double approach) {
    const pcs_penalty *penalty = &material->penalty;
    pcs_penalty_force result = {0};
    double depth = -gap, rate = -velocity[0];
    if (depth <= 0)
        return result;
    result.elastic = penalty->stiffness * pow(depth, penalty->exponent);
    result.energy = result.elastic * depth / (penalty->exponent + 1);

    double chi = hysteresis_factor(penalty->law, material->restitution) /
                 pcs_max(approach, penalty->min_speed);
    double damping = penalty->law == PCS_KELVIN_VOIGT ? penalty->damping : chi * result.elastic;
    double normal = result.elastic + damping * rate;
    if (normal <= 0)
        return result;
    result.force[0] = normal;
    result.stiffness = penalty->exponent * result.elastic / depth * (1 + chi * rate);
    result.damping[0] = damping;

    /* Coulomb's law, made viscous below slip_speed. */
    double speed = pcs_max(hypot(velocity[1], velocity[2]), penalty->slip_speed);
    double viscosity = material->friction * normal / speed;
    for (size_t i = 1; i < 3; i++) {
        double along = speed > penalty->slip_speed ? velocity[i] / speed : 0;
        result.force[i] = -viscosity * velocity[i];
        result.damping[i] = viscosity * (1 - along * along);
    }
    if (speed > penalty->slip_speed)
        result.cross_damping = -viscosity * velocity[1] * velocity[2] / (speed * speed);
    return result;
}

vec3 pcs_penalty_change(const pcs_penalty_force *law, vec3 velocity, double gap) {
    if (law->force[0] == 0)
        return (vec3){0};
    double normal = -law->damping[0] * velocity.x - law->stiffness * gap;
    vec3 friction = {0, -law->damping[1] * velocity.y - law->cross_damping * velocity.z,
                     -law->cross_damping * velocity.y - law->damping[2] * velocity.z};
    return v3_step(friction, normal / law->force[0], v3_load(law->force));
}
