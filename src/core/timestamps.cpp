#include "wearcast/core/timestamps.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <limits>
#include <span>

#include "wearcast/core/format.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast {
namespace {

constexpr std::int64_t kSecond = 1'000'000;
constexpr std::int64_t kMinute = 60 * kSecond;
constexpr std::int64_t kHour = 60 * kMinute;
constexpr std::int64_t kDay = 24 * kHour;

constexpr std::array<std::string_view, 12> kMonths{"january",   "february", "march",    "april",
                                                   "may",       "june",     "july",     "august",
                                                   "september", "october",  "november", "december"};
constexpr std::array<std::string_view, 7> kWeekdays{"monday", "tuesday",  "wednesday", "thursday",
                                                    "friday", "saturday", "sunday"};

/// A run of digits.
struct Field {
  int value = 0;
  int digits = 0;
};

class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  bool done() const { return rest_.empty(); }
  bool at_digit() const { return !done() && rest_[0] >= '0' && rest_[0] <= '9'; }

  /// Returns the character taken, or 0.
  char take_one_of(std::string_view letters) {
    if (done() || std::ranges::find(letters, rest_[0]) == letters.end()) return 0;
    const char letter = rest_[0];
    rest_.remove_prefix(1);
    return letter;
  }
  void skip(std::string_view letters) {
    while (take_one_of(letters) != 0) continue;
  }
  bool take_word(std::string_view lower) {
    if (!std::ranges::equal(rest_.substr(0, lower.size()), lower, {}, lower_letter)) return false;
    rest_.remove_prefix(lower.size());
    return true;
  }
  Field take_field(int most_digits) {
    Field field;
    for (; field.digits < most_digits && at_digit(); ++field.digits, rest_.remove_prefix(1))
      field.value = 10 * field.value + (rest_[0] - '0');
    return field;
  }
  /// Takes a name or its first three letters. Returns its position from 1, or 0 if none matches.
  int take_name(std::span<const std::string_view> names) {
    if (done() || at_digit()) return 0;
    for (std::size_t position = 0; position < names.size(); ++position) {
      if (lower_letter(rest_[0]) != names[position][0]) continue;
      if (take_word(names[position]) || take_word(names[position].substr(0, 3)))
        return static_cast<int>(position) + 1;
    }
    return 0;
  }

 private:
  std::string_view rest_;
};

/// Days since 1970, by `DateOrder`.
using Days = std::array<std::optional<std::int64_t>, 3>;

std::optional<std::int64_t> days_of(Field year, int month, Field day) {
  if ((year.digits != 2 && year.digits != 4) || day.digits > 2 || month > 12) return std::nullopt;
  // POSIX's rule for two digits.
  if (year.digits == 2) year.value += year.value < 69 ? 2000 : 1900;
  const auto date = std::chrono::year(year.value) / month / day.value;
  // Anything further off is a part number.
  if (!date.ok() || year.value < 1899 || year.value > 2200) return std::nullopt;
  return std::chrono::sys_days(date).time_since_epoch().count();
}

Days unambiguous(std::optional<std::int64_t> days) { return {days, days, days}; }

Days take_date(Scanner& text, bool& dotted) {
  if (text.take_name(kWeekdays) != 0) text.skip(", ");
  if (const int month = text.take_name(kMonths); month != 0) {
    text.skip("-/. ");
    const Field day = text.take_field(2);
    text.skip("-/, ");
    return unambiguous(days_of(text.take_field(4), month, day));
  }
  const Field first = text.take_field(4);
  if (first.digits == 4 && text.at_digit()) {
    const Field month = text.take_field(2);
    const Field day = text.take_field(2);
    // Without a time, 20240115 is a number.
    return day.digits == 2 && !text.done() ? unambiguous(days_of(first, month.value, day)) : Days();
  }
  const char mark = text.take_one_of("-/. ");
  if (first.digits == 0 || mark == 0) return {};
  text.skip(" ");
  if (const int month = text.take_name(kMonths); month != 0) {
    text.skip("-/., ");
    const Field last = text.take_field(4);
    const auto day_first = days_of(last, month, first);
    const auto year_first = days_of(first, month, last);
    if (!day_first || !year_first) return unambiguous(day_first ? day_first : year_first);
    dotted = true;
    return {day_first, day_first, year_first};
  }
  const Field second = text.take_field(2);
  if (mark == ' ' || text.take_one_of({&mark, 1}) == 0) return {};
  const Field third = text.take_field(4);
  if (first.digits == 4) return unambiguous(days_of(first, second.value, third));
  // 1.2.10 is a version.
  if (mark != '/' && third.digits == 2 && first.digits + second.digits < 4 && text.done()) return {};
  dotted = mark == '.';
  return {days_of(third, second.value, first), days_of(third, first.value, second),
          days_of(first, second.value, third)};
}

std::int64_t take_fraction(Scanner& text) {
  const Field fraction = text.take_field(6);
  std::int64_t microseconds = fraction.value;
  for (int digits = fraction.digits; digits < 6; ++digits) microseconds *= 10;
  text.skip("0123456789");
  return microseconds;
}

/// Returns microseconds. A time without a date may pass 24 hours, and needs seconds: 1:20 may be a ratio.
std::optional<std::int64_t> take_time(Scanner& text, bool has_date) {
  Field hours = text.take_field(has_date ? 2 : 5);
  const char mark = text.take_one_of(has_date ? ":.-" : ":");
  const Field minutes = text.take_field(2);
  const bool has_seconds = mark != 0 ? text.take_one_of({&mark, 1}) != 0 : text.at_digit();
  const Field seconds = has_seconds ? text.take_field(2) : Field{0, 2};
  if (hours.digits == 0 || minutes.digits != 2 || seconds.digits != 2) return std::nullopt;
  if (minutes.value > 59 || seconds.value > 60) return std::nullopt;
  if (has_date ? hours.value > 24 : mark == 0 || !has_seconds) return std::nullopt;
  const std::int64_t fraction =
      has_seconds && text.take_one_of(has_date ? ".,:" : ".,") != 0 ? take_fraction(text) : 0;
  text.skip(" ");
  // Recent systems put a narrow space before AM and PM.
  text.take_word("\u202f");
  if (const bool before_noon = text.take_word("am"); before_noon || text.take_word("pm")) {
    if (hours.value > 12) return std::nullopt;
    hours.value = hours.value % 12 + (before_noon ? 0 : 12);
  }
  return hours.value * kHour + minutes.value * kMinute + seconds.value * kSecond + fraction;
}

/// How far the zone is ahead of UTC, in microseconds.
std::optional<std::int64_t> take_zone(Scanner& text) {
  text.skip(" ");
  const bool named = text.take_word("z") || text.take_word("utc") || text.take_word("gmt");
  if (named && text.done()) return 0;
  const char sign = text.take_one_of("+-");
  const Field hours = text.take_field(2);
  text.take_one_of(":");
  const Field minutes = text.take_field(2);
  if (sign == 0 || hours.digits == 0 || hours.value > 14 || minutes.value > 59 || !text.done())
    return std::nullopt;
  return (sign == '-' ? -1 : 1) * (hours.value * kHour + minutes.value * kMinute);
}

std::optional<Timestamp> parse_time_of_day(std::string_view spelling) {
  Scanner text(spelling);
  const auto time = take_time(text, false);
  if (!time || !text.done()) return std::nullopt;
  const double seconds = seconds_of_microseconds(*time);
  return Timestamp{Clock::time_of_day, {seconds, seconds, seconds}};
}

/// A shortcut for the usual 2024-01-31 08:00:00, whose fields need no search. It takes a T for the space, and
/// a fraction. Any other text is left to the general rules.
std::optional<std::int64_t> parse_usual_form(std::string_view text) {
  constexpr std::size_t kLength = 19;
  if (text.size() < kLength || text[4] != '-' || text[7] != '-' || (text[10] != ' ' && text[10] != 'T') ||
      text[13] != ':' || text[16] != ':')
    return std::nullopt;
  int largest_digit = 0;
  const auto pair_at = [&](std::size_t place) {
    const int tens = static_cast<unsigned char>(text[place] - '0');
    const int ones = static_cast<unsigned char>(text[place + 1] - '0');
    largest_digit = std::max({largest_digit, tens, ones});
    return 10 * tens + ones;
  };
  const int year = 100 * pair_at(0) + pair_at(2);
  const int month = pair_at(5);
  const int day = pair_at(8);
  const int hours = pair_at(11);
  const int minutes = pair_at(14);
  const int seconds = pair_at(17);
  Scanner rest(text.substr(kLength));
  const std::int64_t fraction = rest.take_one_of(".") != 0 ? take_fraction(rest) : 0;
  if (largest_digit > 9 || !rest.done() || hours > 23 || minutes > 59 || seconds > 59) return std::nullopt;
  const std::optional<std::int64_t> days = days_of({year, 4}, month, {day, 2});
  if (!days) return std::nullopt;
  return *days * kDay + hours * kHour + minutes * kMinute + seconds * kSecond + fraction;
}

/// Writes a number with zeros before it, up to `width` digits. Returns its end.
char* write_padded(char* text, std::int64_t number, int width) {
  if (number < 0) return fmt::format_to(text, "{:0{}}", number, width);
  auto rest = static_cast<std::uint64_t>(number);
  std::uint64_t beyond = rest;
  for (int digit = 0; digit < width; ++digit) beyond /= 10;
  if (beyond > 0) text = fmt::format_to(text, "{}", beyond);
  for (int digit = width; digit-- > 0; rest /= 10) text[digit] = static_cast<char>('0' + rest % 10);
  return text + width;
}

std::int64_t microseconds_of(double seconds) {
  const double whole = std::floor(seconds);
  return static_cast<std::int64_t>(whole) * kSecond + std::llround((seconds - whole) * kSecond);
}

}  // namespace

std::optional<double> Timestamp::in_any_order() const {
  std::optional<double> found;
  for (const double reading : seconds) {
    if (std::isnan(reading)) continue;
    if (found && *found != reading) return std::nullopt;
    found = reading;
  }
  return found;
}

std::optional<Timestamp> parse_timestamp(std::string_view text) {
  if (const auto time = parse_usual_form(text)) {
    const double seconds = seconds_of_microseconds(*time);
    return Timestamp{Clock::local, {seconds, seconds, seconds}};
  }
  Scanner scanner(text);
  Timestamp stamp;
  const Days days = take_date(scanner, stamp.dotted);
  if (days == Days()) return parse_time_of_day(text);
  std::int64_t time = 0;
  if (!scanner.done()) {
    if (scanner.take_one_of("T _,-") == 0) return std::nullopt;
    scanner.skip(" ");
    const auto of_day = take_time(scanner, true);
    if (!scanner.done()) stamp.clock = Clock::utc;
    const auto ahead = scanner.done() ? 0 : take_zone(scanner);
    if (!of_day || !ahead) return std::nullopt;
    time = *of_day - *ahead;
  }
  std::ranges::transform(days, stamp.seconds.begin(), [&](const std::optional<std::int64_t>& day) {
    return day ? seconds_of_microseconds(*day * kDay + time) : std::numeric_limits<double>::quiet_NaN();
  });
  return stamp;
}

int digits_needed(double seconds) {
  const std::int64_t time = microseconds_of(seconds);
  return time % 1000 != 0 ? 6 : time % kSecond != 0 ? 3 : time % kDay != 0 ? 0 : TimeFormat::kDateOnly;
}

std::string spell_time(double seconds, TimeFormat format) {
  std::int64_t time = microseconds_of(seconds);
  std::array<char, 128> text;
  char* end = text.data();
  const auto write = [&](std::int64_t number, int width, char mark) {
    end = write_padded(end, number, width);
    *end++ = mark;
  };
  if (format.clock != Clock::time_of_day) {
    const auto days = std::chrono::floor<std::chrono::days>(std::chrono::microseconds(time));
    const std::chrono::year_month_day date{std::chrono::sys_days(days)};
    write(static_cast<int>(date.year()), 4, '-');
    write(static_cast<unsigned>(date.month()), 2, '-');
    write(static_cast<unsigned>(date.day()), 2, ' ');
    if (format == TimeFormat{Clock::local, TimeFormat::kDateOnly}) return {text.data(), end - 1};
    time -= days.count() * kDay;
  }
  write(time / kHour, 2, ':');
  write(time / kMinute % 60, 2, ':');
  write(time / kSecond % 60, 2, '.');
  constexpr int kFractionDigits = 6;
  write_padded(end, time % kSecond, kFractionDigits);
  end += format.digits > 0 ? std::min(format.digits, kFractionDigits) : -1;
  if (format.clock == Clock::utc) *end++ = 'Z';
  return {text.data(), end};
}

double seconds_of_microseconds(std::int64_t microseconds) {
  return static_cast<double>(microseconds) / kSecond;
}

}  // namespace wearcast
