// The same entry as entry.py, in C++. It finds the few fields that it needs without parsing JSON.

#include <algorithm>
#include <iostream>
#include <string>

using std::string;

// The text between `key` and `end`, where `key` first comes after `from`.
string field(const string& line, const string& key, char end, size_t from = 0) {
  size_t start = line.find(key, from) + key.size();
  return line.substr(start, line.find(end, start) - start);
}

string bid(int quantity, int face) {
  return R"({"type":"bid","data":{"quantity":)" + std::to_string(quantity) + R"(,"face":)" + std::to_string(face) + "}}";
}

string choose(const string& line, double hope) {
  size_t state = line.find(R"("state":)");
  string dice = field(line, R"("your_dice":[)", ']', state);
  int unseen = std::stoi(field(line, R"("total_dice":)", ',', state)) - (dice.size() + 1) / 2;
  string offers = field(line, R"("legal_actions":[)", ']');
  for (size_t at = offers.find(R"("bid")"); at != string::npos; at = offers.find(R"("bid")", at + 1)) {
    int quantity = std::stoi(field(offers, R"("quantity":)", ',', at));
    for (int face = std::max(2, std::stoi(field(offers, R"("min_face":)", ',', at))); face <= 6; face++) {
      int held = std::count(dice.begin(), dice.end(), '1') + std::count(dice.begin(), dice.end(), '0' + face);
      if (quantity <= held + hope * unseen) return bid(quantity, face);
    }
  }
  return offers.find("challenge") == string::npos ? bid(1, 1) : R"({"type":"challenge"})";
}

int main(int, char** arguments) {
  for (string line; std::getline(std::cin, line);) {
    if (line.find(R"("action_request")") == string::npos) continue;
    std::cout << R"({"type":"action","match_id":")" << field(line, R"("match_id":")", '"') << R"(","request_id":")"
              << field(line, R"("request_id":")", '"') << R"(","data":)" << choose(line, std::stod(arguments[1])) << "}" << std::endl;
  }
}
