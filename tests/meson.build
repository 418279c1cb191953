# Each exercise's `arch`, which Meson has no TOML reader for. A lesson's demos and bench need the newest of them.
exercise_arches = {}
# And its `libraries`. What needs one that is not at hand is left out.
exercise_libraries = {}
lesson_arches = {}
foreach lesson : lessons
  newest = default_arch
  foreach entry : fs.read('../lessons' / lesson['folder'] / 'lesson.toml').split('[[exercise]]')
    keys = {}
    libraries = []
    foreach line : entry.replace('\'', '"').replace(' ', '').split('\n')
      words = line.split('"')
      if words.length() > 2 and words[0] in ['file=', 'arch=']
        keys += {words[0]: words[1]}
      endif
      foreach name : words[0] == 'libraries=[' ? added_names : []
        libraries += name in words ? name : []
      endforeach
    endforeach
    arch = keys.get('arch=', default_arch).replace('compute_', 'sm_')
    exercise_arches += {keys.get('file=', ''): arch}
    exercise_libraries += {keys.get('file=', ''): libraries}
    newest = arch > newest ? arch : newest
  endforeach
  lesson_arches += {lesson['folder']: newest}
endforeach

# A course exported for students has no solutions, and builds only the tests that judge their answers.
has_solutions = fs.is_dir('../solutions')
if has_solutions
  subdir('solutions')
endif

# A bare `warpup test` leaves out the suite `further`. These are the suites of a demo or a bench.
suites_on = {'sim': ['sim', 'further'], 'gpu': ['gpu']}

exercise_tests = {}
demos = {}
benches = {'ceilings': {'source': 'tools/bench/ceilings.cu', 'answers': [], 'resources': []}}
foreach lesson : lessons
  folder = lesson['folder']
  bench_answers = []
  bench_resources = []
  bench_links = []

  foreach exercise : lesson['exercises']
    # The warpup program finds it by this name.
    program = executable(
      exercise + '_test',
      folder / exercise + '_test.cpp',
      dependencies: [harness_dep, blas_dep.partial_dependency(compile_args: true, includes: true)],
      link_with: lesson.get('test_libraries', []),
      override_options: test_options,
      install: build_tools,
      install_dir: install_root / 'tests',
    )
    exercise_tests += {exercise: program}
    if not has_solutions or exercise not in solutions
      continue
    endif

    solution = solutions[exercise]
    bench_answers += ['reference', exercise.split('_')[0], solution['library']]
    bench_resources += solution['resources']
    bench_links += solution['links']
    # With the tools, course/meson.build has this test, and judges as `check` does.
    if not build_tools
      test(exercise, program, env: solution['environment'], depends: solution['needed'] + sim_library, suite: 'sim', timeout: 600)
    endif
    test(
      exercise,
      on_backend,
      args: ['gpu', program],
      env: {'WARPUP_ANSWER': solution['library'].full_path(), 'WARPUP_BACKEND': 'gpu', 'WARPUP_ARCH': solution['arch']},
      depends: solution['library'],
      suite: 'gpu',
      timeout: 600,
    )
  endforeach

  foreach demo : lesson.get('demos', [])
    links = []
    foreach library : demo.get('libraries', [])
      links += library in lesson_libraries ? lesson_libraries[library]['link'] : []
    endforeach
    if ('uses' in demo and not has_solutions) or links.length() < demo.get('libraries', []).length()
      continue
    endif
    name = folder + '_' + fs.stem(demo['source'])
    objects = [
      custom_target(
        input: meson.project_source_root() / 'lessons' / folder / demo['source'],
        output: name + '.o',
        depfile: name + '.o.d',
        command: nvcc_any_object_command + arch_flags[lesson_arches[folder]],
      ),
    ]
    foreach exercise : demo.get('uses', [])
      objects += solutions[exercise]['object']
    endforeach
    resources = []
    foreach object : objects
      resources += object.full_path() + '.resources'
    endforeach
    host_links = 'hdf5' in demo.get('libraries', []) ? lesson_libraries['hdf5']['link'] : []
    programs = {
      'sim': executable(name + '_sim', objects, link_with: sim_library, dependencies: [host_links, dl_dep], link_language: 'cpp'),
      'gpu': executable(name + '_gpu', objects, dependencies: [cuda_libraries_dep, links, dl_dep], link_language: 'cpp'),
    }
    demos += {name: programs}
    foreach backend, program : programs
      test(
        name,
        on_backend,
        args: [backend, program, demo.get('args', [])],
        env: {'WARPUP_SIM_RESOURCES': '\n'.join(resources), 'WARPUP_ARCH': lesson_arches[folder]},
        # The two may run at once, and write files of the same names.
        workdir: meson.project_build_root() / (backend == 'gpu' ? 'lessons' : '.'),
        suite: suites_on[backend],
        timeout: 600,
      )
    endforeach
  endforeach

  if 'bench' in lesson and bench_answers.length() > 0
    benches += {folder: {'source': 'lessons' / folder / lesson['bench'], 'answers': bench_answers, 'resources': bench_resources, 'links': bench_links}}
  endif

  if fs.exists(folder / 'meson.build')
    subdir(folder)
  endif
endforeach

# Each bench program checks the solutions at small sizes, and times nothing.
foreach name, bench : has_solutions ? benches : {}
  arch = lesson_arches.get(name, default_arch)
  object = custom_target(
    input: meson.project_source_root() / bench['source'],
    output: name + '_bench.o',
    depfile: name + '_bench.o.d',
    command: bench_any_object_command + arch_flags[arch],
  )
  # The solutions take their libraries from the program. Some compilers pass --as-needed by themselves.
  parts = {'sources': object, 'link_whole': bench_library, 'link_args': '-Wl,--no-as-needed'}
  programs = {
    'sim': executable(name + '_bench_sim', link_with: sim_library, dependencies: [blas_dep, dl_dep], kwargs: parts),
    'gpu': executable(name + '_bench_gpu', dependencies: [cuda_libraries_dep, bench.get('links', []), blas_dep, dl_dep], kwargs: parts),
  }
  if bench.get('links', []).length() > 0
    test(name + '_bench_links', find_program('bench_links_test.sh'), args: [programs['gpu'], bench['answers']], suite: ['tools', 'further'])
  endif
  foreach backend, program : programs
    test(
      name + '_bench',
      on_backend,
      args: [backend, program, 'check', bench['answers']],
      env: {'WARPUP_SIM_RESOURCES': '\n'.join([object.full_path() + '.resources'] + bench['resources']), 'WARPUP_ARCH': arch},
      suite: suites_on[backend],
      timeout: 600,
    )
  endforeach
endforeach

# meson test -C build --suite gpu --setup memcheck
compute_sanitizer = find_program('compute-sanitizer', dirs: [cuda_root / 'bin'], required: false)
# Only a test's children use CUDA.
sanitizer_flags = ['--target-processes', 'all', '--require-cuda-init', 'no', '--error-exitcode', '1']
# Lesson 01 makes calls fail on purpose, and the tests check every call's result themselves.
sanitizer_flags += ['--report-api-errors', 'no']
if compute_sanitizer.found()
  # racecheck warns of cuSPARSE's own kernels.
  foreach tool, flags : {
    'memcheck': [],
    'racecheck': ['--kernel-name-exclude', 'kns=_ZN8cusparse'],
    'initcheck': [],
    'synccheck': [],
  }
    add_test_setup(
      tool,
      exe_wrapper: [compute_sanitizer, '--tool', tool, sanitizer_flags, flags],
      exclude_suites: ['sim', 'course', 'further', 'tools', 'recordings'],
      timeout_multiplier: 5,
    )
  endforeach
endif

if not has_solutions
  subdir_done()
endif
if build_tools
  subdir('course')
endif
subdir('tools')
