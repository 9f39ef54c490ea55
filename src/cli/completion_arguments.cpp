#include <fmt/ranges.h>

#include <CLI/CLI.hpp>

#include "cli/completion.h"
#include "scene/settings_table.h"

namespace lambent::cli {
namespace {

using Words = std::vector<std::string>;

struct Verb {
  std::string path;  // " ibl extract"; empty for the program itself.
  Words verbs, options;
};

void collect(const CLI::App& app, const std::string& path, std::vector<Verb>& all) {
  Verb verb{path, {}, {}};
  for (const CLI::Option* option : app.get_options()) {
    for (const std::string& name : option->get_lnames()) verb.options.push_back("--" + name);
  }
  for (const CLI::App* inner : app.get_subcommands({})) {
    verb.verbs.push_back(inner->get_name());
    collect(*inner, path + " " + inner->get_name(), all);
  }
  all.push_back(std::move(verb));
}

// Verbs within verbs come first, so that the longest pattern matches. What has no completion is a file.
std::string for_bash(const std::vector<Verb>& verbs, const Words& settings) {
  std::string cases;
  for (const Verb& verb : verbs) {
    cases += fmt::format("    \"{} \"*) verbs=\"{}\" options=\"{}\" ;;\n", verb.path,
                         fmt::join(verb.verbs, " "), fmt::join(verb.options, " "));
  }
  return fmt::format(R"sh(_lambent() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} verbs options
  case " ${{COMP_WORDS[*]:1:COMP_CWORD-1}} " in
{}  esac
  if [[ ${{COMP_WORDS[COMP_CWORD-1]}} == --set ]]; then
    verbs="{}"
    compopt -o nospace 2>/dev/null
  fi
  [[ $word == -* ]] && verbs=$options
  COMPREPLY=($(compgen -W "$verbs" -- "$word"))
}}
complete -o default -F _lambent lambent
)sh",
                     cases, fmt::join(settings, " "));
}

std::string for_fish(const std::vector<Verb>& verbs, const Words& settings) {
  std::string script;
  for (const Verb& verb : verbs) {
    const std::string start = fmt::format(
        "complete -c lambent -n \"string match -qr '^\\S+{}{}' -- (commandline -opc | string join ' ')\"",
        verb.path, verb.verbs.empty() ? "( |\\$)" : "\\$");
    if (!verb.verbs.empty()) script += fmt::format("{} -f -a '{}'\n", start, fmt::join(verb.verbs, " "));
    for (const std::string& option : verb.options) {
      script += fmt::format("{} -l {}{}\n", start, option.substr(2),
                            option == "--set" ? fmt::format(" -x -a '{}'", fmt::join(settings, " ")) : "");
    }
  }
  return script;
}

}  // namespace

std::string completion_script(const CLI::App& program, const std::string& shell) {
  std::vector<Verb> verbs;
  collect(program, "", verbs);
  Words settings;
  for (const Setting& setting : settings_table()) settings.push_back(setting.key + "=");
  if (shell == "fish") return for_fish(verbs, settings);
  return (shell == "zsh" ? "autoload -U +X bashcompinit && bashcompinit\n" : "") + for_bash(verbs, settings);
}

}  // namespace lambent::cli
