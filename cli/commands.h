/* The commands, one file each. argv[0] is the command's name, and the result is the exit status. */
#pragma once

int command_run(int argc, char **argv);
int command_init(int argc, char **argv);
int command_disasm(int argc, char **argv);
int command_gpus(int argc, char **argv);
int command_params(int argc, char **argv);
int command_workloads(int argc, char **argv);
int command_validate(int argc, char **argv);
int command_serve(int argc, char **argv);
int command_worker(int argc, char **argv);
int command_sweep(int argc, char **argv);
int command_results(int argc, char **argv);
int command_cancel(int argc, char **argv);
