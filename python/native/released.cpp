#include "python/native/released.hpp"

#include <chrono>
#include <future>
#include <iostream>
#include <mutex>
#include <utility>
#include <vector>

namespace gpusim::python {
namespace {

namespace nb = nanobind;

constexpr std::chrono::milliseconds kSignalInterval(20);

// Queues what it is told, since only the calling thread may tell Python.
class QueuedConsole final : public cli::Console {
 public:
  QueuedConsole() : Console(std::cout, std::cerr) {}

  void print(std::string_view text) override { post("print", text); }
  void print_aside(std::string_view text) override { post("print_aside", text); }
  void error(std::string_view message) override { post("error", message); }
  void note(std::string_view message) override { post("note", message); }

  void show(const cli::Report& report) override {
    if (report.chart) post("chart", report.chart());
    post("json", report.render(report::Format::Json));
    post("report", report.text);
  }

  void progress(double done) override {
    if (stop) throw Interrupted();
    done_ = done;
  }

  // Needs the GIL.
  void deliver(nb::handle listener) {
    for (const Message& message : take()) listener.attr(message.method)(to_python(message.text));
    if (const double done = done_.exchange(-1); done >= 0) listener.attr("progress")(done);
  }

  StopFlag stop = false;

 private:
  struct Message {
    const char* method;
    std::string text;
  };

  void post(const char* method, std::string_view text) {
    const std::scoped_lock lock(mutex_);
    messages_.push_back({method, std::string(text)});
  }

  std::vector<Message> take() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(messages_, {});
  }

  std::mutex mutex_;
  std::vector<Message> messages_;
  std::atomic<double> done_ = -1;  // negative once it is delivered
};

// Not nanobind's guard: at exit Python ends a daemon thread that asks for the GIL, which a destructor would not
// survive.
bool is_ready(const std::future<void>& outcome) {
  PyThreadState* state = PyEval_SaveThread();
  const std::future_status status = outcome.wait_for(kSignalInterval);
  PyEval_RestoreThread(state);
  return status == std::future_status::ready;
}

}  // namespace

void run_released(nb::handle listener, const std::function<void(cli::Console&)>& work) {
  QueuedConsole console;
  std::future<void> outcome = std::async(std::launch::async, [&] {
    const StopScope scope(&console.stop);
    work(console);
  });
  try {
    for (bool has_ended = false; !has_ended;) {
      has_ended = is_ready(outcome);
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      console.deliver(listener);
    }
  } catch (const nb::python_error&) {
    console.stop = true;
    while (!is_ready(outcome)) continue;
    throw;
  }
  outcome.get();
}

nb::str to_python(std::string_view text) {
  PyObject* decoded = PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace");
  if (decoded == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(decoded);
}

}  // namespace gpusim::python
