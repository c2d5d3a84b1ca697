#include "wearcast/frontend/extract_options.hpp"

#include "wearcast/frontend/file_options.hpp"

namespace wearcast::frontend {

namespace {

std::vector<double> numbers_of(const Arguments& arguments, const char* option) {
  const Parameter number{.name = option, .default_value = 0.0};
  std::vector<double> numbers;
  if (!arguments.text(option)) return numbers;
  for (const std::string& piece : split_list(arguments.word(option)))
    numbers.push_back(std::get<double>(number.parse(piece)));
  return numbers;
}

std::optional<FrequencyRange> range_of(const Arguments& arguments, const char* option) {
  const std::vector<double> ends = numbers_of(arguments, option);
  if (ends.empty()) return std::nullopt;
  if (ends.size() != 2) throw input_error("{} takes two frequencies, as in 50,400.", spell_option(option));
  return FrequencyRange{ends[0], ends[1]};
}

std::int64_t whole_number(const Arguments& arguments, const char* option, double least) {
  return arguments.text(option) ? std::get<std::int64_t>(arguments.value(
                                      {.name = option, .default_value = std::int64_t{0}, .minimum = least}))
                                : 0;
}

}  // namespace

std::vector<OptionGroup> extract_options() {
  return {
      {"Cuts",
       {{"by", "A[,B]", "the columns that divide a file into cuts [each file is one]", true},
        {"window", "N", "divide into windows of this many rows"},
        {"steady", "auto|SHARE",
         "use only the steady part of each cut: auto detects it, and a share such as 0.8 takes the middle"}}},
      {"Signals",
       {{"signals", "A[,B]", "the columns to compute features of [all numbers that change within a cut]",
         true},
        {"keep", "A[,B]", "columns to copy, with each cut's first value", true},
        {"rate", "HZ", "the sampling rate, in samples per second [from the column of times]"},
        {"time", "COLUMN", "the time of each sample [one that is named or written as a time]"}}},
      {"Spectra",
       {{"bands", "N|HZ,HZ...", "the number of equal bands, or their edges [8]"},
        {"envelope-band", "HZ,HZ",
         "the band-pass filter that is applied before the envelope is computed [none]"},
        {"envelope-range", "HZ,HZ", "where to look for the peak of the envelope's spectrum [everywhere]"},
        {"spindle-speed", "RPM|COLUMN", "adds the energy at the tooth-passing frequency and its multiples"},
        {"teeth", "N|COLUMN", "the tool's number of teeth"},
        {"harmonics", "N", "how many of those multiples [3]"}}},
      file_options()};
}

ExtractOptions extract_wanted(const Arguments& arguments) {
  ExtractOptions options{
      .by = arguments.list("by"),
      .window = whole_number(arguments, "window", 2),
      .signals = arguments.list("signals"),
      .keep = arguments.list("keep"),
      .time = arguments.word("time"),
      .rate = arguments.number({.name = "rate", .default_value = 0.0, .excludes_minimum = true}).value_or(0),
      .spectrum = {.envelope_band = range_of(arguments, "envelope-band"),
                   .envelope_range = range_of(arguments, "envelope-range"),
                   .harmonics = whole_number(arguments, "harmonics", 1)},
      .spindle_speed = arguments.word("spindle-speed"),
      .teeth = arguments.word("teeth")};
  const ParameterValue steady = arguments.value({.name = "steady",
                                                 .default_value = "1",
                                                 .maximum = 1,
                                                 .excludes_minimum = true,
                                                 .choices = {"auto"},
                                                 .takes_numbers = true});
  options.finds_steady_part = to_string(steady) == "auto";
  if (!options.finds_steady_part) options.middle_share = std::stod(to_string(steady));
  if (split_list(arguments.word("bands")).size() > 1) {
    options.spectrum.band_edges = numbers_of(arguments, "bands");
  } else if (arguments.text("bands")) {
    options.spectrum.bands = whole_number(arguments, "bands", 0);
  }
  return options;
}

}  // namespace wearcast::frontend
