/* FMI asks for every function of the standard, even of features that the description does not
 * declare. Each of these names only its first parameters; the caller's others are never read. */
#include "fmu/fmi3.h"

#define UNSUPPORTED(name)                                                                          \
    PCS_API fmi3Status name(fmi3_instance *self);                                                  \
    fmi3Status name(fmi3_instance *self) {                                                         \
        return pcs_fmi3_refuse(self, __func__, "this FMU does not declare that feature");          \
    }

#define NO_ACCESS(name)                                                                            \
    PCS_API fmi3Status name(fmi3_instance *self, const uint32_t *references, size_t count);        \
    fmi3Status name(fmi3_instance *self, const uint32_t *references, size_t count) {               \
        (void)references;                                                                          \
        return count ? pcs_fmi3_refuse(self, __func__, "every variable is a Float64") : fmi3OK;    \
    }
#define NO_VARIABLES(type) NO_ACCESS(fmi3Get##type) NO_ACCESS(fmi3Set##type)

#define NO_INSTANCE(name)                                                                          \
    PCS_API fmi3_instance *name(void);                                                             \
    fmi3_instance *name(void) {                                                                    \
        return NULL;                                                                               \
    }

NO_INSTANCE(fmi3InstantiateModelExchange)
NO_INSTANCE(fmi3InstantiateScheduledExecution)

NO_VARIABLES(Float32)
NO_VARIABLES(Int8)
NO_VARIABLES(UInt8)
NO_VARIABLES(Int16)
NO_VARIABLES(UInt16)
NO_VARIABLES(Int32)
NO_VARIABLES(UInt32)
NO_VARIABLES(Int64)
NO_VARIABLES(UInt64)
NO_VARIABLES(Boolean)
NO_VARIABLES(String)
NO_VARIABLES(Binary)
NO_VARIABLES(Clock)

UNSUPPORTED(fmi3EnterEventMode)
UNSUPPORTED(fmi3GetNumberOfVariableDependencies)
UNSUPPORTED(fmi3GetVariableDependencies)
UNSUPPORTED(fmi3GetAdjointDerivative)
UNSUPPORTED(fmi3EnterConfigurationMode)
UNSUPPORTED(fmi3ExitConfigurationMode)
UNSUPPORTED(fmi3GetIntervalDecimal)
UNSUPPORTED(fmi3GetIntervalFraction)
UNSUPPORTED(fmi3GetShiftDecimal)
UNSUPPORTED(fmi3GetShiftFraction)
UNSUPPORTED(fmi3SetIntervalDecimal)
UNSUPPORTED(fmi3SetIntervalFraction)
UNSUPPORTED(fmi3SetShiftDecimal)
UNSUPPORTED(fmi3SetShiftFraction)
UNSUPPORTED(fmi3EvaluateDiscreteStates)
UNSUPPORTED(fmi3UpdateDiscreteStates)
UNSUPPORTED(fmi3EnterContinuousTimeMode)
UNSUPPORTED(fmi3CompletedIntegratorStep)
UNSUPPORTED(fmi3SetTime)
UNSUPPORTED(fmi3SetContinuousStates)
UNSUPPORTED(fmi3GetContinuousStateDerivatives)
UNSUPPORTED(fmi3GetEventIndicators)
UNSUPPORTED(fmi3GetContinuousStates)
UNSUPPORTED(fmi3GetNominalsOfContinuousStates)
UNSUPPORTED(fmi3GetNumberOfEventIndicators)
UNSUPPORTED(fmi3GetNumberOfContinuousStates)
UNSUPPORTED(fmi3EnterStepMode)
UNSUPPORTED(fmi3GetOutputDerivatives)
UNSUPPORTED(fmi3ActivateModelPartition)
