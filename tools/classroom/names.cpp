#include "classroom/names.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <climits>
#include <clocale>
#include <cwchar>
#include <cwctype>
#include <utility>

#include "classroom/name_variants.hpp"

namespace warpup::classroom {
namespace {

bool is_ascii(unsigned char byte) { return byte < 0x80; }
bool is_digit(unsigned char byte) { return std::isdigit(byte) != 0; }

// In ASCII if it has such a spelling, and otherwise in lower case. The thread's locale must be UTF-8.
std::string plain_letter(iconv_t converter, wchar_t letter) {
  std::array<char, MB_LEN_MAX> own{};
  std::mbstate_t state{};
  const std::size_t size = std::wcrtomb(own.data(), static_cast<wchar_t>(std::towlower(letter)), &state);
  std::array<char, 16> ascii{};
  char* in = own.data();
  char* out = ascii.data();
  std::size_t in_left = size;
  std::size_t out_left = ascii.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  const std::string spelling(ascii.data(), out);
  return in_left > 0 || spelling == "?" ? std::string(own.data(), size) : spelling;
}

std::string consonants(std::string word) {
  std::erase_if(word,
                [](char letter) { return std::string_view("aeiouy").find(letter) != std::string::npos; });
  return word;
}

bool is_arrangement(std::string_view letters, const Words& words) {
  if (words.empty()) return letters.empty();
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (!letters.starts_with(*word) || std::find(words.begin(), word, *word) != word) continue;
    Words others = words;
    others.erase(others.begin() + (word - words.begin()));
    if (is_arrangement(letters.substr(word->size()), others)) return true;
  }
  return false;
}

// Empties each word that has a partner in the other list, and returns how many pairs there were.
template <class Match>
int pair_off(Words& ours, Words& theirs, Match match) {
  int pairs = 0;
  for (std::string& word : ours) {
    const auto partner = std::ranges::find_if(theirs, [&](const std::string& other) {
      return !word.empty() && !other.empty() && match(word, other);
    });
    if (partner == theirs.end()) continue;
    word.clear();
    partner->clear();
    ++pairs;
  }
  return pairs;
}

}  // namespace

std::string folded(const std::string& text) {
  const std::string valid = valid_utf8(text);
  std::string plain;
  if (std::ranges::all_of(valid, is_ascii)) {
    plain = valid;
  } else {
    const InUtf8 locale;  // which has the tables for transliteration
    iconv_t converter = iconv_open("ASCII//TRANSLIT", "UTF-8");
    std::wstring wide(valid.size(), L'\0');
    wide.resize(std::min(std::mbstowcs(wide.data(), valid.c_str(), wide.size()), wide.size()));
    for (const wchar_t letter : wide) plain += plain_letter(converter, letter);
    iconv_close(converter);
  }
  std::string result;
  for (const std::string& word : split(lower(plain), ' ')) {
    if (!word.empty()) result += (result.empty() ? "" : " ") + word;
  }
  return result;
}

Name::Name(const std::string& text)
    : is_capitalised_(text.size() > 1 && std::isupper(static_cast<unsigned char>(text[0])) != 0 &&
                      std::islower(static_cast<unsigned char>(text[1])) != 0) {
  std::string plain = folded(text);
  std::erase(plain, '\'');
  if (const std::size_t comma = plain.find(','); comma != std::string::npos)
    plain = plain.substr(comma) + ' ' + plain.substr(0, comma);
  std::ranges::replace_if(
      plain, [](unsigned char byte) { return is_ascii(byte) && std::isalnum(byte) == 0; }, ' ');
  words_ = split(plain, ' ');
  std::erase(words_, "");
  for (const std::string& word : words_) letters_ += word;
  sorted_letters_ = letters_;
  std::ranges::sort(sorted_letters_);
}

bool Name::spells(const Name& other) const {
  return !letters_.empty() && sorted_letters_ == other.sorted_letters_ &&
         (is_arrangement(letters_, other.words_) || is_arrangement(other.letters_, words_));
}

bool Name::includes(const Name& other) const {
  return !other.words_.empty() && std::ranges::all_of(other.words_, [&](const std::string& word) {
    return std::ranges::count(words_, word) > 0;
  });
}

bool Name::resembles(const Name& other) const { return has_word_in(other) || other.has_word_in(*this); }

bool Name::contradicts(const Name& other) const {
  Words ours = words_beside(other);
  Words theirs = other.words_beside(*this);
  if (ours.size() < 2 || theirs.size() < 2) return false;
  int pairs = pair_off(ours, theirs, std::equal_to{});
  pairs += pair_off(ours, theirs, may_stand_for);
  if (std::cmp_equal(pairs, std::min(ours.size(), theirs.size()))) return false;
  return pairs < 2 || (!ours.front().empty() && !theirs.front().empty()) ||
         (!ours.back().empty() && !theirs.back().empty());
}

// Without user names and numbers. Words that are run together are cut where the other name's begin or end.
Words Name::words_beside(const Name& other) const {
  Words words = words_;
  std::erase_if(words, [](const std::string& word) { return std::ranges::any_of(word, is_digit); });
  if (words.size() != 1) return words;
  // Canvas puts the given names last. They come first here, as after a comma.
  for (std::size_t round = 0; round < other.size(); ++round) {
    for (const std::string& known : other.words_) {
      std::string& rest = words.front();
      if (known.size() < 2 || known.size() >= rest.size()) continue;
      if (!rest.starts_with(known) && !rest.ends_with(known)) continue;
      rest.erase(rest.starts_with(known) ? 0 : rest.size() - known.size(), known.size());
      words.push_back(known);
    }
  }
  return words;
}

bool Name::has_word_in(const Name& other) const {
  const auto is_in = [](const std::string& part, const std::string& whole) {
    return part.size() >= 3 && whole.find(part) != std::string::npos;
  };
  return std::ranges::any_of(words_, [&](const std::string& word) {
    return is_in(word, other.letters_) || is_in(consonants(word), consonants(other.letters_)) ||
           (word.size() == 2 && (other.letters_.starts_with(word) || other.letters_.ends_with(word)));
  });
}

bool Name::is_comparable_to(const Name& other) const {
  // In UTF-8, the letters of an alphabet start with nearly the same byte, and so do Chinese characters.
  const auto script = [](const std::string& letters) {
    const auto first = static_cast<unsigned char>(letters.front());
    return first >= 0xe4 && first <= 0xe9 ? 0xe4 : first / 2;
  };
  const auto has_no_latin = [](const std::string& letters) {
    return !letters.empty() && std::ranges::none_of(letters, is_ascii);
  };
  if (has_no_latin(letters_) && has_no_latin(other.letters_))
    return script(letters_) == script(other.letters_);
  return is_telling() && other.is_telling();
}

bool Name::is_telling() const {
  constexpr std::size_t kShortestLoneWord = 6;
  const std::size_t shortest = words_.size() > 1 || is_capitalised_ ? 3 : kShortestLoneWord;
  return std::ranges::all_of(letters_, is_ascii) && std::ranges::any_of(words_, [&](const std::string& word) {
           return word.size() >= shortest && std::ranges::none_of(word, is_digit);
         });
}

}  // namespace warpup::classroom
