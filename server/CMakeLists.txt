add_library(percuss-server-static STATIC
  access.c embedded.c intake.c job.c lifetime.c listener.c log.c repeat.c results.c server.c
  service.c table.c)
target_link_libraries(percuss-server-static PUBLIC percuss-engine percuss-proto percuss-report)
# The client library refers to this table only weakly, which would not pull it out of an archive.
target_link_options(percuss-server-static INTERFACE LINKER:--undefined=pcs_embedding_1)

add_executable(percussd arguments.c main.c meter.c)
target_link_libraries(percussd PRIVATE percuss-server-static)
