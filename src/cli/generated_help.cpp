// The manual page and bash's completion, from the commands' own declarations.

#include "help.hpp"
#include "wearcast/models/candidate.hpp"

namespace wearcast::cli {
namespace {

std::string roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char letter : text)
    escaped += letter == '-'    ? "\\-"
               : letter == '\\' ? "\\e"
               : letter == '\'' ? "\\(aq"
               : letter == '~'  ? "\\(ti"
                                : std::string(1, letter);
  return escaped;
}

std::string manual_entries(const OptionGroup& group) {
  std::string text;
  for (const Option& option : group.options)
    text += fmt::format(".TP\n\\fB{}\\fR {}\n{}\n", roff("--" + option.name), roff(option.value),
                        roff(option.help));
  return text;
}

std::string value_cases() {
  std::map<std::string, std::set<std::string>> choices;
  for (const Family& family : families()) {
    choices["model"].insert(family.name);
    for (const Parameter& parameter : family.parameters) {
      for (const std::string& choice : parameter.choices) choices[parameter.name].insert(choice);
    }
  }
  std::string text;
  for (const auto& [name, words] : choices) {
    text += fmt::format("    *' --{} '*) words='", name);
    for (const std::string& word : words) text += word + ' ';
    text += "' ;;\n";
  }
  return text;
}

}  // namespace

std::string manual_page() {
  std::string text = R"roff(.TH WEARCAST 1 "" "wearcast )roff" WEARCAST_VERSION R"roff("
.SH NAME
wearcast \- predict the wear and remaining life of CNC tools from sensor tables
.SH SYNOPSIS
[\fBmpirun\fR \-n \fIN\fR | \fBsrun\fR \-\-mpi=pmix] \fBwearcast\fR \fICOMMAND\fR [\fIARGUMENTS\fR]
.SH DESCRIPTION
DATA is CSV, HDF5 or LIBSVM files, or folders of them. MODEL is a model file, or the folder of a run.
Results are the same on any number of ranks. Every command takes these options:
)roff" + manual_entries(general_options());
  for (const Command& command : commands()) {
    text += fmt::format(".SH \"wearcast {0}\"\n\\fBwearcast {0}\\fR {1}\n.PP\n{2}.\n", command.name,
                        roff(command.usage), roff(command.summary));
    for (const OptionGroup& group : command.groups)
      text += fmt::format(".SS {}\n{}", roff(group.title), manual_entries(group));
    text += ".SS Examples\n";
    for (const std::string& example : command.examples) text += ".PP\n" + roff(example) + '\n';
  }
  return text + ".SH EXIT STATUS\n" + kExitStatuses +
         "\n.SH SEE ALSO\nThe manual in share/doc/wearcast, and the job scripts in share/wearcast/jobs.\n";
}

std::string bash_completion() {
  std::string names;
  std::string options;
  for (const Command& command : commands()) {
    names += command.name + ' ';
    options += fmt::format("    '{} '*' -'*) words='", command.name);
    for (const Option& option : command.options()) options += "--" + option.name + ' ';
    options += "' ;;\n";
  }
  return fmt::format(R"bash(_wearcast() {{
  local words= previous=$3
  [[ $2 != -* ]] || previous=
  case "${{COMP_WORDS[1]}} $previous $2" in
{}{}  esac
  ((COMP_CWORD > 1)) || words='{}help --help --version'
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _wearcast wearcast
)bash",
                     value_cases(), options, names);
}

}  // namespace wearcast::cli
