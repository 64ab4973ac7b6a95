// The sliding scene in Siconos Kernel: Moreau-Jean, the exact cone and its default solver, NSGS.
#include "sliding.h"

#include <FrictionContact.hpp>
#include <Interaction.hpp>
#include <LagrangianLinearTIDS.hpp>
#include <LagrangianLinearTIR.hpp>
#include <MoreauJeanOSI.hpp>
#include <NewtonImpactFrictionNSL.hpp>
#include <NonSmoothDynamicalSystem.hpp>
#include <SiconosVector.hpp>
#include <SimpleMatrix.hpp>
#include <TimeDiscretisation.hpp>
#include <TimeStepping.hpp>

namespace {

struct Scene {
    SP::TimeStepping simulation;
    SP::LagrangianLinearTIDS last;
};

SP::SiconosVector vector_of(double x, double y, double z) {
    return std::make_shared<SiconosVector>(std::vector<double>{x, y, z});
}

void *open_scene(size_t nodes) {
    auto scene = std::make_unique<Scene>();
    auto system = std::make_shared<NonSmoothDynamicalSystem>(0, 1e5);
    auto law = std::make_shared<NewtonImpactFrictionNSL>(0, 0, SLIDING_FRICTION, 3);
    auto mass = std::make_shared<SimpleMatrix>(3, 3), axes = std::make_shared<SimpleMatrix>(3, 3);
    mass->eye();
    (*axes)(0, 2) = (*axes)(1, 0) = (*axes)(2, 1) = 1;
    for (size_t i = 0; i < nodes; i++) {
        scene->last = std::make_shared<LagrangianLinearTIDS>(vector_of(0, double(i), 0),
                                                             vector_of(SLIDING_SPEED, 0, 0), mass);
        scene->last->setFExtPtr(vector_of(SLIDING_FRICTION * SLIDING_GRAVITY, 0, -SLIDING_GRAVITY));
        system->insertDynamicalSystem(scene->last);
        // A slight overlap, so that rounding does not open the contact.
        auto relation = std::make_shared<LagrangianLinearTIR>(axes, vector_of(-1e-9, 0, 0));
        system->link(std::make_shared<Interaction>(law, relation), scene->last);
    }
    scene->simulation = std::make_shared<TimeStepping>(
        system, std::make_shared<TimeDiscretisation>(0, SLIDING_STEP),
        std::make_shared<MoreauJeanOSI>(0.5), std::make_shared<FrictionContact>(3));
    return scene.release();
}

void run(void *scene, size_t steps) {
    TimeStepping &simulation = *static_cast<Scene *>(scene)->simulation;
    while (steps-- > 0) {
        simulation.computeOneStep();
        simulation.nextStep();
    }
}

sliding_state state(void *pointer) {
    const Scene &scene = *static_cast<Scene *>(pointer);
    const SiconosVector &position = *scene.last->q();
    return {scene.simulation->startingTime(), position(0), position(2)};
}

void close_scene(void *scene) {
    delete static_cast<Scene *>(scene);
}

} // namespace

const sliding_engine siconos_kernel = {"Siconos Kernel", open_scene, run, state, close_scene};
