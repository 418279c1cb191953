sim_report = static_library(
  'sim_report',
  'report/overlap.cpp',
  'report/report_file.cpp',
  'report/spans.cpp',
  'report/system_paths.cpp',
  cpp_args: '-DWARPUP_CUDA_INCLUDE_DIR="@0@"'.format(cuda_include_dir),
  include_directories: tools_include,
)
sim_report_dep = declare_dependency(link_with: sim_report, include_directories: tools_include)

if build_tools
  sim_host_lines_dep = declare_dependency(
    link_with: static_library('sim_host_lines', 'report/host_lines.cpp', dependencies: [sim_report_dep, libdw_dep]),
    dependencies: sim_report_dep,
  )
endif

sim_ptx_sources = files('ptx/lexer.cpp', 'ptx/operand_parser.cpp', 'ptx/parser.cpp', 'ptx/resources.cpp', 'ptx/syntax.cpp')
sim_ptx_dep = declare_dependency(
  link_with: static_library('sim_ptx', sim_ptx_sources, include_directories: tools_include),
  include_directories: tools_include,
)

# The names that the toolkit's headers declare, each as WARPUP_NAME(name).
list_names = 'grep -ohE "$0" "$@" | grep -owE "cu[[:alnum:]_]+" | sort -u | sed "s/.*/WARPUP_NAME(&)/"'
stand_in_starts = ['CUDARTAPI +cuda']
stand_in_headers = [cuda_include_dir / 'cuda_runtime_api.h']
absent_libraries = []
library_include_args = {}
foreach library : cuda_libraries
  absent_libraries += library['stand_in'] == [] ? library['name'].to_lower() : []
  library_include_args += {library['name'].to_lower(): library['headers'] == cuda_include_dir ? [] : ['-isystem' + library['headers']]}
  # NPP has ten thousand functions. The linker and the harness name one that is missing.
  if library['load'] == 'optional'
    continue
  endif
  stand_in_starts += '(^| )' + library['name']
  foreach header : library['stand_in']
    stand_in_headers += library['headers'] / header
  endforeach
endforeach
sim_name_lists = []
foreach output, arguments : {
  'error_names.inc': ['^ +cudaError[[:alnum:]]+ += ', cuda_include_dir / 'driver_types.h'],
  'ptds_names.inc': ['_PTDS[(]cuda[[:alnum:]_]+', cuda_include_dir / 'cuda_runtime_api.h'],
  'ptsz_names.inc': ['_PTSZ[(]cuda[[:alnum:]_]+', cuda_include_dir / 'cuda_runtime_api.h'],
  'function_names.inc': ['(@0@)[A-Z][[:alnum:]_]+ *[(]'.format('|'.join(stand_in_starts)), stand_in_headers],
}
  sim_name_lists += custom_target(output: output, command: ['sh', '-c', list_names, arguments], capture: true)
endforeach

# Each instruction must round exactly as PTX says, in whatever rounding mode is set.
sim_args = ['-ffp-contract=off', '-frounding-math', '-fno-math-errno', '-fno-trapping-math', '-fno-semantic-interposition']
sim_args += '-DWARPUP_BLAS_LIBRARY="@0@"'.format(blas_library_path)
sim_args += '-DWARPUP_CURAND_LIBRARY="@0@"'.format(cuda_library_dir / 'libcurand.so')
# AVX2 and FMA, which run a warp's lanes eight at a time, where this machine has them.
has_avx2 = 'int main() { return !(__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2")); }'
if host_machine.cpu_family() == 'x86_64' and cpp.run(has_avx2, name: 'AVX2').returncode() == 0
  sim_args += ['-march=x86-64-v3', '-mtune=skylake']
endif

sim_folders = {
  'ir': ['ir/kernel.cpp', 'ir/module.cpp', 'ir/places.cpp'],
  'ops': [
    'ops/arithmetic.cpp',
    'ops/async_copies.cpp',
    'ops/asynchronous.cpp',
    'ops/atomics.cpp',
    'ops/bits.cpp',
    'ops/builtins.cpp',
    'ops/bulk_copies.cpp',
    'ops/clusters.cpp',
    'ops/collectives.cpp',
    'ops/comparisons.cpp',
    'ops/control.cpp',
    'ops/conversions.cpp',
    'ops/float_modifiers.cpp',
    'ops/floats.cpp',
    'ops/fragments.cpp',
    'ops/hints.cpp',
    'ops/instruction_classes.cpp',
    'ops/matrices.cpp',
    'ops/matrix_descriptors.cpp',
    'ops/matrix_moves.cpp',
    'ops/mbarriers.cpp',
    'ops/memory.cpp',
    'ops/memory_operands.cpp',
    'ops/moves.cpp',
    'ops/narrow_conversions.cpp',
    'ops/opcodes.cpp',
    'ops/printf.cpp',
    'ops/special_registers.cpp',
    'ops/surfaces.cpp',
    'ops/tensor_arithmetic.cpp',
    'ops/textures.cpp',
    'ops/wgmma.cpp',
    'ops/wide_integers.cpp',
    'ops/wmma.cpp',
  ],
  'exec': [
    'exec/address_space.cpp',
    'exec/address_trace.cpp',
    'exec/addressing.cpp',
    'exec/block.cpp',
    'exec/block_barriers.cpp',
    'exec/block_waits.cpp',
    'exec/buffer.cpp',
    'exec/cluster.cpp',
    'exec/deferred_atomics.cpp',
    'exec/detour_log.cpp',
    'exec/grid.cpp',
    'exec/loaded_module.cpp',
    'exec/mbarrier.cpp',
    'exec/non_finite.cpp',
    'exec/products_in_flight.cpp',
    'exec/reduction.cpp',
    'exec/registers.cpp',
    'exec/sample.cpp',
    'exec/scrambler.cpp',
    'exec/stale_loads.cpp',
    'exec/tensor_map.cpp',
    'exec/texture.cpp',
    'exec/transfer.cpp',
    'exec/unset_values.cpp',
    'exec/warp.cpp',
    'exec/warp_calls.cpp',
    'exec/warp_collectives.cpp',
  ],
  'checks': [
    'checks/access_costs.cpp',
    'checks/access_history.cpp',
    'checks/cluster_check.cpp',
    'checks/explain_async_fault.cpp',
    'checks/explain_bounds.cpp',
    'checks/explain_fault.cpp',
    'checks/explain_non_finite.cpp',
    'checks/explain_race.cpp',
    'checks/explain_tensor_fault.cpp',
    'checks/explain_texture.cpp',
    'checks/explain_transfer.cpp',
    'checks/extern_array_check.cpp',
    'checks/finding_log.cpp',
    'checks/host_races.cpp',
    'checks/independence_check.cpp',
    'checks/launch_counters.cpp',
    'checks/launch_tracer.cpp',
    'checks/ownership.cpp',
    'checks/peer_check.cpp',
    'checks/pitch_check.cpp',
    'checks/race_check.cpp',
    'checks/read_only_check.cpp',
    'checks/register_budget_check.cpp',
    'checks/stream_order.cpp',
    'checks/stream_races.cpp',
    'checks/thread_order.cpp',
    'checks/thread_views.cpp',
    'checks/timeline.cpp',
    'checks/transfer_check.cpp',
    'checks/transfers_in_flight.cpp',
    'checks/unset_check.cpp',
    'checks/wording.cpp',
  ],
  'estimate': [
    'estimate/block_recorder.cpp',
    'estimate/caches.cpp',
    'estimate/card.cpp',
    'estimate/constant_loops.cpp',
    'estimate/costs.cpp',
    'estimate/data_flow.cpp',
    'estimate/footprint.cpp',
    'estimate/machine_code.cpp',
    'estimate/replay.cpp',
    'estimate/sampling.cpp',
    'estimate/values.cpp',
    'estimate/workload.cpp',
  ],
  'decode': [
    'decode/analysis.cpp',
    'decode/box_alignment.cpp',
    'decode/decoder.cpp',
    'decode/decoder_operands.cpp',
    'decode/detours.cpp',
    'decode/function_decoder.cpp',
    'decode/layout.cpp',
    'decode/linker.cpp',
    'decode/meanings.cpp',
    'decode/routes.cpp',
    'decode/symbols.cpp',
  ],
  'runtime': [
    'runtime/allocations.cpp',
    'runtime/api_copies.cpp',
    'runtime/api_devices.cpp',
    'runtime/api_driver.cpp',
    'runtime/api_errors.cpp',
    'runtime/api_events.cpp',
    'runtime/api_kernels.cpp',
    'runtime/api_memory.cpp',
    'runtime/api_peers.cpp',
    'runtime/api_pools.cpp',
    'runtime/api_streams.cpp',
    'runtime/compiler_hooks.cpp',
    'runtime/controls.cpp',
    'runtime/copy.cpp',
    'runtime/copy_checks.cpp',
    'runtime/coverage.cpp',
    'runtime/device_memory.cpp',
    'runtime/devices.cpp',
    'runtime/estimates.cpp',
    'runtime/missing_results.cpp',
    'runtime/fan_in.cpp',
    'runtime/grid_growth.cpp',
    'runtime/helper_thread.cpp',
    'runtime/host_arrays.cpp',
    'runtime/host_garbage.cpp',
    'runtime/host_guard.cpp',
    'runtime/host_heap.cpp',
    'runtime/host_hooks.cpp',
    'runtime/host_threads.cpp',
    'runtime/imports.cpp',
    'runtime/launch.cpp',
    'runtime/launch_limits.cpp',
    'runtime/launch_watch.cpp',
    'runtime/library_call.cpp',
    'runtime/library_numbers.cpp',
    'runtime/library_operand.cpp',
    'runtime/linking.cpp',
    'runtime/nvtx.cpp',
    'runtime/page_guard.cpp',
    'runtime/parallel_launch.cpp',
    'runtime/process_end.cpp',
    'runtime/progress_line.cpp',
    'runtime/recorder.cpp',
    'runtime/rectangle.cpp',
    'runtime/registry.cpp',
    'runtime/repeats.cpp',
    'runtime/runtime.cpp',
    'runtime/schedule_log.cpp',
    'runtime/settings.cpp',
    'runtime/streams.cpp',
    'runtime/streams_and_host.cpp',
    'runtime/tensor_map_rules.cpp',
    'runtime/trace_file.cpp',
    'runtime/work_queue.cpp',
  ],
  'graphs': [
    'graphs/actions.cpp',
    'graphs/api_capture.cpp',
    'graphs/api_copy_nodes.cpp',
    'graphs/api_executables.cpp',
    'graphs/api_graphs.cpp',
    'graphs/api_nodes.cpp',
    'graphs/capture.cpp',
    'graphs/capture_rules.cpp',
    'graphs/conditions.cpp',
    'graphs/graph.cpp',
    'graphs/graph_launch.cpp',
    'graphs/graph_memory.cpp',
    'graphs/node_calls.cpp',
  ],
  'textures': [
    'textures/api_objects.cpp',
    'textures/arrays.cpp',
    'textures/copy_3d.cpp',
  ],
  'cublas': [
    'cublas/api_factorizations.cpp',
    'cublas/api_gemm.cpp',
    'cublas/api_handles.cpp',
    'cublas/api_matrices.cpp',
    'cublas/api_matrix_vector.cpp',
    'cublas/api_vectors.cpp',
    'cublas/blas_call.cpp',
    'cublas/cpu_blas.cpp',
    'cublas/dense.cpp',
    'cublas/product.cpp',
  ],
  'cublaslt': ['cublaslt/api_descriptors.cpp', 'cublaslt/api_matmul.cpp', 'cublaslt/epilogue.cpp'],
  'cufft': ['cufft/api_plans.cpp', 'cufft/api_transforms.cpp', 'cufft/fourier.cpp'],
  'curand': ['curand/api_distributions.cpp', 'curand/api_generators.cpp'],
  'npp': ['npp/api_filters.cpp', 'npp/api_memory.cpp', 'npp/api_pixels.cpp', 'npp/api_statistics.cpp', 'npp/image_call.cpp'],
  'cusparse': [
    'cusparse/api_descriptors.cpp',
    'cusparse/api_handles.cpp',
    'cusparse/api_products.cpp',
    'cusparse/api_properties.cpp',
    'cusparse/entries.cpp',
    'cusparse/sparse_call.cpp',
  ],
}
sim_parts = []
foreach folder, sources : sim_folders
  if folder in absent_libraries
    continue
  endif
  runs_for_each_instruction = folder in ['ops', 'exec', 'checks']
  sim_parts += static_library(
    'sim_' + folder,
    sources,
    folder == 'runtime' ? sim_name_lists : [],
    cpp_args: sim_args + library_include_args.get(folder, []),
    include_directories: tools_include,
    dependencies: cuda_headers_dep,
    override_options: in_one_piece + [runs_for_each_instruction ? 'optimization=3' : 'optimization=1'],
  )
endforeach

sim_library = shared_library(
  'warpup_sim',
  'runtime/api_per_thread.cpp',
  'runtime/api_unsupported.cpp',
  sim_name_lists,
  link_whole: sim_parts,
  link_args: ['-Wl,--version-script=' + meson.current_source_dir() / 'exports.map', '-Wl,-z,nodelete'],
  link_depends: 'exports.map',
  install: build_tools,
  install_dir: install_root / 'tools/sim',
  dependencies: [cuda_headers_dep, sim_report_dep, sim_ptx_dep, dl_dep],
  override_options: ['optimization=1'],
)
