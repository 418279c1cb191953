#include "sandbox/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>

#include "sandbox/files.hpp"
#include "sandbox/shortage.hpp"

namespace warpup::sandbox {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;
using std::chrono::seconds;

struct Pipe {
  Descriptor reader;
  Descriptor writer;
};

Pipe make_pipe() {
  std::array<int, 2> ends{};
  checked(pipe2(ends.data(), O_CLOEXEC), "cannot make a pipe");
  return {{ends[0], "pipe"}, {ends[1], "pipe"}};
}

// Returns false at the end of the stream.
bool read_some(int descriptor, std::string& text) {
  std::array<char, 16384> block{};
  const long size = checked(read(descriptor, block.data(), block.size()), "cannot read from a child");
  text.append(block.data(), size);
  return size > 0;
}

void set_limit(int resource, rlim_t soft, rlim_t hard) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit = {.rlim_cur = std::min(soft, limit.rlim_max), .rlim_max = std::min(hard, limit.rlim_max)};
  checked(setrlimit(resource, &limit), "cannot set a limit");
}

void apply(const Limits& limits) {
  set_limit(RLIMIT_CORE, 0, 0);
  std::signal(SIGXFSZ, SIG_DFL);  // or a child that ignores errors would go on with a file that is cut short
  if (limits.cpu_seconds > 0) set_limit(RLIMIT_CPU, limits.cpu_seconds, limits.cpu_seconds + 1);
  // Not RLIMIT_AS: both the driver and the simulator reserve far more addresses than they use.
  if (limits.memory_bytes > 0) set_limit(RLIMIT_DATA, limits.memory_bytes, limits.memory_bytes);
  if (limits.file_bytes > 0) set_limit(RLIMIT_FSIZE, limits.file_bytes, limits.file_bytes);
}

void forget_environment() {
  const std::map<std::string, std::string> kept = essential_environment();
  clearenv();
  for (const auto& [name, value] : kept) setenv(name.c_str(), value.c_str(), 1);
}

void close_descriptors_but(int first, int second) {
  std::vector<int> open;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    open.push_back(std::stoi(entry.path().filename()));
  }
  for (const int number : open) {
    if (number > STDERR_FILENO && number != first && number != second) close(number);
  }
}

void set_up_child(const Job& job, const Pipe& output, const Pipe& errors, const Pipe& failure) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (!job.attached) {
    checked(setsid(), "cannot start a session");
    const Descriptor nothing(open("/dev/null", O_RDONLY | O_CLOEXEC), "cannot open /dev/null");
    checked(dup2(nothing.number(), STDIN_FILENO), "cannot redirect input");
    checked(dup2(output.writer.number(), STDOUT_FILENO), "cannot redirect output");
    checked(dup2(errors.writer.number(), STDERR_FILENO), "cannot redirect errors");
  }
  apply(job.limits);
  if (job.confinement) {
    forget_environment();
    close_descriptors_but(job.kept_descriptor, failure.writer.number());
    confine(*job.confinement);
  }
  for (const auto& [name, value] : job.environment) setenv(name.c_str(), value.c_str(), 1);
}

// A thread that waits for another is not to blame if the machine is busy.
bool is_asleep(pid_t child) try {
  const std::filesystem::directory_iterator threads("/proc/" + std::to_string(child) + "/task");
  return std::none_of(begin(threads), end(threads), [](const std::filesystem::path& thread) {
    const std::string status = read_file(thread / "stat");
    const char state = status.at(status.rfind(')') + 2);
    return state == 'R' || state == 'D';
  });
} catch (const std::system_error&) {
  return false;  // a thread has just ended
}

// Leaves the child unreaped, so that its id still names its process group.
bool has_ended(pid_t child) {
  siginfo_t ended{};
  checked(waitid(P_PID, child, &ended, WEXITED | WNOHANG | WNOWAIT), "cannot wait for a child");
  return ended.si_pid != 0;
}

constexpr milliseconds kTick(100);

bool is_past_wall(const Limits& limits, Clock::time_point start) {
  return limits.wall_seconds > 0 && Clock::now() > start + seconds(limits.wall_seconds);
}

// The limits on time that the kernel cannot keep for us.
class Timekeeper {
 public:
  Timekeeper(pid_t child, const Limits& limits) : child_(child), limits_(limits) {}

  // To be asked at least once a tick.
  bool is_time_up() {
    const Clock::time_point now = Clock::now();
    if (now < next_tick_) return false;
    next_tick_ = now + kTick;
    if (limits_.asleep_seconds > 0 && is_asleep(child_)) asleep_ += kTick;
    return asleep_ > seconds(limits_.asleep_seconds) || is_past_wall(limits_, start_);
  }

 private:
  pid_t child_;
  Limits limits_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_tick_ = start_ + kTick;
  milliseconds asleep_{};
};

// Collects the child's output until it ends or passes a limit.
Outcome watch(pid_t child, const Limits& limits, const Pipe& output, const Pipe& errors) {
  Outcome outcome;
  std::array<pollfd, 2> streams{{{output.reader.number(), POLLIN}, {errors.reader.number(), POLLIN}}};
  const std::array texts{&outcome.output, &outcome.errors};
  Timekeeper timekeeper(child, limits);
  while (outcome.ending == Ending::kExited) {
    const bool ended = has_ended(child);
    const bool closed = streams[0].fd < 0 && streams[1].fd < 0;
    const int patience = closed ? 1 : static_cast<int>(kTick.count());
    if (poll(streams.data(), streams.size(), ended ? 0 : patience) == 0 && ended) break;
    for (std::size_t i = 0; i < streams.size(); ++i) {
      if (streams[i].revents != 0 && !read_some(streams[i].fd, *texts[i])) streams[i].fd = -1;
    }
    if (limits.output_bytes > 0 && outcome.output.size() + outcome.errors.size() > limits.output_bytes) {
      outcome.ending = Ending::kFlooded;
    }
    if (timekeeper.is_time_up()) outcome.ending = Ending::kOutOfTime;
  }
  return outcome;
}

// While one exists, the signals that ask this process to end go to the child instead.
class SignalRelay {
 public:
  explicit SignalRelay(pid_t child) {
    receiver = child;
    struct sigaction action{};
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    // The terminal sends its own to the child too.
    action.sa_sigaction = [](int signal, siginfo_t* info, void* /*context*/) {
      if (info->si_code != SI_KERNEL || signal == SIGHUP) kill(receiver, signal);
    };
    for (auto& [signal, before] : signals_) sigaction(signal, &action, &before);
  }
  SignalRelay(const SignalRelay&) = delete;
  SignalRelay& operator=(const SignalRelay&) = delete;
  ~SignalRelay() {
    for (const auto& [signal, before] : signals_) sigaction(signal, &before, nullptr);
  }

 private:
  static inline pid_t receiver = 0;
  std::array<std::pair<int, struct sigaction>, 3> signals_{{{SIGINT, {}}, {SIGTERM, {}}, {SIGHUP, {}}}};
};

// What the machine does to a child must not pass for the child's own doing.
void require_own_ending(const Job& job, const Outcome& outcome, Clock::time_point began) {
  const auto was_sent = [&](int signal) {
    return outcome.ending == Ending::kSignalled && outcome.status == signal;
  };
  if (job.confinement && was_sent(SIGKILL)) {
    throw std::runtime_error("a process was killed from outside; is the machine out of memory?");
  }
  if (was_sent(SIGXFSZ) && is_limited_below(RLIMIT_FSIZE, job.limits.file_bytes)) {
    throw std::runtime_error("a process was stopped by this shell's limit on the size of files (ulimit -f)");
  }
  if (job.limits.cpu_seconds == 0 || outcome.ending != Ending::kOutOfTime) return;
  if (is_limited_below(RLIMIT_CPU, job.limits.cpu_seconds)) {
    throw std::runtime_error("a process was stopped by this shell's limit on CPU time (ulimit -t)");
  }
  if (is_past_wall(job.limits, began)) {
    throw std::runtime_error(
        "a process did not get its CPU time by the deadline; is the machine overloaded?");
  }
}

// `start` runs in the child and does not return. It may throw until it has closed the descriptor.
Outcome run(const Job& job, const std::function<void(Descriptor&)>& start) {
  Pipe output = make_pipe();
  Pipe errors = make_pipe();
  Pipe failure = make_pipe();
  std::fflush(nullptr);  // or the child would print what is buffered a second time
  const Clock::time_point began = Clock::now();
  const auto child = static_cast<pid_t>(checked(fork(), "cannot start a process"));
  if (child == 0) {
    try {
      set_up_child(job, output, errors, failure);
      start(failure.writer);
    } catch (const std::exception& error) {
      dprintf(failure.writer.number(), "%s", error.what());
    }
    _exit(EXIT_FAILURE);
  }
  for (Pipe* pipe : {&output, &errors, &failure}) pipe->writer.close();
  std::string set_up_failure;
  while (read_some(failure.reader.number(), set_up_failure)) {
  }

  std::optional<SignalRelay> relay;
  if (job.outlasts_interruption) relay.emplace(child);
  Outcome outcome;
  if (!job.attached) {
    outcome = watch(child, job.limits, output, errors);
    kill(-child, SIGKILL);
  }
  int status = 0;
  rusage usage{};
  checked(wait4(child, &status, 0, &usage), "cannot wait for a child");
  if (!set_up_failure.empty()) throw std::runtime_error(set_up_failure);

  outcome.status = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
  if (outcome.ending == Ending::kExited && WIFSIGNALED(status)) {
    // A child that ignores SIGXCPU is killed a second later.
    const bool spent = job.limits.cpu_seconds > 0 &&
                       usage.ru_utime.tv_sec + usage.ru_stime.tv_sec + 1 >= job.limits.cpu_seconds;
    const bool stopped = outcome.status == SIGXCPU || (outcome.status == SIGKILL && spent);
    outcome.ending = stopped ? Ending::kOutOfTime : Ending::kSignalled;
  }
  require_own_ending(job, outcome, began);
  return outcome;
}

}  // namespace

std::map<std::string, std::string> essential_environment() {
  std::map<std::string, std::string> kept;
  for (const char* name : {"PATH", "LD_LIBRARY_PATH", "CUDA_VISIBLE_DEVICES"}) {
    if (const char* value = std::getenv(name)) kept[name] = value;
  }
  return kept;
}

Outcome run_command(const std::vector<std::string>& command, const Job& job) {
  return run(job, [&](Descriptor& /*closed_by_exec*/) {
    std::vector<std::string> words = command;
    std::vector<char*> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
    checked(execvp(arguments.front(), arguments.data()), "cannot run " + command.front());
  });
}

Outcome run_function(const std::function<void()>& function, const Job& job) {
  // noexcept, since an exception must not unwind into this process's copy of the caller.
  return run(job, [&](Descriptor& failure) noexcept {
    failure.close();
    function();
    std::exit(EXIT_SUCCESS);
  });
}

}  // namespace warpup::sandbox
