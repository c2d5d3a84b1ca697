#include "hdf5/pickle.hpp"

#include "fuzzing.hpp"

void wearcast::fuzz::try_input(std::string_view bytes) {
  const io::Pickle pickle = io::scan_pickle(bytes);
  require(pickle.before_list <= pickle.items.size());
  for (const std::uint32_t item : pickle.items) require(item < pickle.texts.size());
}
