#include "wearcast/api/extract.hpp"

#include "console.hpp"
#include "output/output_folder.hpp"
#include "wearcast/frontend/extract_options.hpp"
#include "wearcast/frontend/input_options.hpp"
#include "wearcast/io/write.hpp"

namespace wearcast::cli {
namespace {

void run_extract(const Communicator& world, const Arguments& arguments) {
  const std::string out = arguments.required("out");
  const ExtractOptions options = extract_wanted(arguments);
  check_new_table(world, arguments, out);
  const auto [table, notes] = extract(data_source(arguments), options, console_context(world));
  check_not_input(world, out, table);
  write_table(world, table, out, notes);
  tell(world, fmt::format("Wrote {} and {} to {}.", counted(table.share.total_rows, "row"),
                          counted(std::ssize(table.columns), "column"), out));
}

}  // namespace

Command extract_command() {
  return {
      .name = "extract",
      .summary = "Turn raw signals into one row of statistics and spectral features for each cut",
      .usage = "DATA... [--by A,B | --window N] [--rate HZ] --out FILE",
      .takes_data = true,
      .groups = joined(
          extract_options(),
          {{"Output", {{"out", "FILE", "a .h5, .csv or .parquet file"}, {"force", "", "replace the file"}}}}),
      .examples =
          {"wearcast extract raw --path '{tool}/cut_{cut}.csv' --rate 50000 --join wear.csv --out cuts.h5",
           "mpirun -n 4 wearcast extract log.h5 --by cut --spindle-speed rpm --teeth 3 --out cuts.h5"},
      .run = run_extract};
}

}  // namespace wearcast::cli
