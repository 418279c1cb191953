// Whether the name on a submission is the name on the roster.
#pragma once

#include <cstdint>

#include "classroom/words.hpp"

namespace warpup::classroom {

// In lower case, with Latin letters in plain ASCII and single spaces.
std::string folded(const std::string& text);

// A person's name, whatever its accents, letter case, punctuation and order.
class Name {
 public:
  explicit Name(const std::string& text);

  // Whether it is the other's words and no more, if only run together as Canvas writes them.
  [[nodiscard]] bool spells(const Name& other) const;

  // Whether it has all of the other's words, as when a site adds a user name.
  [[nodiscard]] bool includes(const Name& other) const;

  // Whether a word of either is in the other, if only with other vowels: Müller, Mueller and Mller.
  [[nodiscard]] bool resembles(const Name& other) const;

  // Whether each has a word that the other lacks, even as an initial or a nickname: Tom Smith and Ann Smith.
  // A middle name in one and a second surname in the other do not count.
  [[nodiscard]] bool contradicts(const Name& other) const;

  // Whether having nothing in common shows that the two name different people. A user name with digits,
  // initials and a name in another script do not.
  [[nodiscard]] bool is_comparable_to(const Name& other) const;
  [[nodiscard]] std::size_t size() const { return words_.size(); }

 private:
  [[nodiscard]] bool is_telling() const;
  [[nodiscard]] Words words_beside(const Name& other) const;
  [[nodiscard]] bool has_word_in(const Name& other) const;

  Words words_;          // with what follows a comma first
  std::string letters_;  // all the words, run together
  std::string sorted_letters_;
  bool is_capitalised_;  // as a user name is not
};

}  // namespace warpup::classroom
