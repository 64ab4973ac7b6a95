#include "commands.h"
#include "options.h"
#include "results/disk.h"
#include "results/recorder.h"
#include "results/report/report.h"

#include <stdlib.h>

static const char help[] =
    "Usage: percuss report DIR... [-o FILE]\n\n"
    "Draws the results in DIR as one page that works offline, or overlays several runs.\n"
    "DIR may also be the folder of a sweep.\n\n"
    "  -o, --output FILE    the page to write; by default DIR/report.html for one run, and\n"
    "                       comparison.html, or comparison-2.html and so on, for several\n";

static pcs_status draw(pcs_report_options options, pcs_error *error) {
    char path[PATH_MAX] = "comparison.html";
    if (options.count == 1)
        PCS_TRY(pcs_disk_join(path, options.directories[0], PCS_REPORT_FILE, error));
    for (unsigned number = 2; options.count > 1 && pcs_disk_has(".", path); number++)
        snprintf(path, sizeof path, "comparison-%u.html", number);
    if (!options.path)
        options.path = path;
    PCS_TRY(pcs_report_write(&options, error));
    printf("Report: %s\n", options.path);
    return PCS_OK;
}

int command_report(int argc, char **argv) {
    const char **directories = calloc((size_t)argc, sizeof *directories);
    if (!directories)
        return exit_with_error(&(pcs_error){PCS_NO_MEMORY, "out of memory"});
    pcs_report_options options = {.directories = directories};
    arguments a = {.count = argc, .words = argv};
    while (arguments_next(&a))
        if (arguments_operand(&a, directories + options.count))
            options.count++;
        else if (!arguments_value(&a, "-o", &options.path) &&
                 !arguments_value(&a, "--output", &options.path))
            arguments_refuse(&a);
    int status = arguments_verdict(&a, help);
    pcs_error error;
    if (status == ARGUMENTS_GOOD && options.count == 0)
        status = exit_with_usage("report", "which DIR?");
    else if (status == ARGUMENTS_GOOD)
        status = draw(options, &error) == PCS_OK ? EXIT_DONE : exit_with_error(&error);
    free(directories);
    return status;
}
