/* Finds the program in which Siconos's solvers run. */
#ifndef PCS_BASE_WORKER_PATH_H
#define PCS_BASE_WORKER_PATH_H

#include <limits.h>
#include <stdbool.h>

#define PCS_WORKER_NAME "percuss-siconos"

bool pcs_worker_locate(char path[PATH_MAX]);
bool pcs_worker_is_installed(void);

#endif
