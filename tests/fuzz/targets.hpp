// What the fuzzer runs on each input, and the tests on each input that it has found.
#pragma once

#include <array>
#include <string_view>

namespace gpusim::test {

// Each returns if gpusim gave a result or a message for the user. Whatever it throws is a bug.
void try_isa(std::string_view bytes);
void try_ptx(std::string_view bytes);
void try_sass(std::string_view bytes);
// The bytes are assembly, and a bundle of code objects.
void try_amdgcn(std::string_view bytes);
// The bytes are a command line of a compiler, and PTX to edit.
void try_flags(std::string_view bytes);
// The bytes are a compiler's report, and a listing of cuobjdump.
void try_report(std::string_view bytes);
void try_npy(std::string_view bytes);
// The bytes are a launch file, which is read and staged. pieces.npy and contents.npy lie beside it.
void try_launch(std::string_view bytes);
// The bytes are a kernel's source, the name of a type, and an ELF file with DWARF.
void try_declaration(std::string_view bytes);
// The bytes are a formula of a search.
void try_formula(std::string_view bytes);
// A text that mixes tabs and spaces must also be refused, or mean the same at every tab width.
void try_yaml(std::string_view bytes);
// The bytes choose a valid program, a GPU and options; the timed run must compute what the interpreter does.
void try_program(std::string_view bytes);

struct FuzzTarget {
  std::string_view name;
  void (*run)(std::string_view bytes);
};

inline constexpr auto kFuzzTargets = std::to_array<FuzzTarget>({{"isa", try_isa},
                                                                {"ptx", try_ptx},
                                                                {"sass", try_sass},
                                                                {"amdgcn", try_amdgcn},
                                                                {"flags", try_flags},
                                                                {"report", try_report},
                                                                {"npy", try_npy},
                                                                {"launch", try_launch},
                                                                {"declaration", try_declaration},
                                                                {"formula", try_formula},
                                                                {"yaml", try_yaml},
                                                                {"program", try_program}});

}  // namespace gpusim::test
