#include <utility>

#include "io/reading.hpp"

namespace wearcast::test {
namespace {

using Cases = std::vector<std::pair<std::string, std::string>>;

void check_tables(const Cases& cases, ColumnKind kind = ColumnKind::inferred) {
  const ScratchFolder folder;
  for (const auto& [content, expected] : cases) {
    CAPTURE(content);
    CHECK(show(read_all({folder.write("t.csv", content)}, kind)) == expected);
  }
}

void check_refusals(const Cases& cases, ColumnKind kind = ColumnKind::inferred) {
  const ScratchFolder folder;
  for (const auto& [content, expected] : cases) {
    CAPTURE(content.substr(0, 100));
    CHECK_THAT(refusal({folder.write("t.csv", content)}, kind), mentions(expected));
  }
}

TEST_CASE("Three rows read the same in every dialect", "[ranks]") {
  Cases cases;
  for (const char* content : {
           "id,x,y\nA,1.5,-2\nB,0.25,3\nA,1e3,4\n",
           "\xEF\xBB\xBFid,x,y\r\nA,1.5,-2\r\nB,0.25,3\r\nA,1e3,4",
           "id;x;y\nA;1,5;-2\nB;0,25;3\nA;1000;4\n",
           "id\tx\ty\nA\t1,5\t-2\nB\t0,25\t3\nA\t1,0e3\t4\n",
           "id|x|y\nA|1.5|-2\nB|.25|+3\nA|1000.|4\n",
           "  id   x  y \n  A  1.5\t-2  \n B 0.25 3\n A 1e3 4 \n",
           "id x y\nA 1,5 -2\nB 0,25 3\nA 1000 4\n",
           "id , x , y\n A , 1.5 , -2\nB,\t0.25,3 \nA,1e3,4\n",
           "\"id\",\"x\",\"y\"\n\"A\",\"1.5\",-2\n\"B\",0.25,\"3\"\n\"A\",1e3,4\n",
           "id,x,y,\nA,1.5,-2,\nB,0.25,3,\nA,1e3,4,\n",
           "id,x,y\nA,1.5,-2,\nB,0.25,3,\nA,1e3,4,\n",
           "id,x,y,\nA,1.5,-2\nB,0.25,3\nA,1e3,4\n",
           "\n,,\nid,x,y\n\nA,1.5,-2\n,,\n  \nB,0.25,3\nA,1e3,4\n\n\n",
           "sep=;\nid;x;y\nA;1.5;-2\nB;0.25;3\nA;1e3;4\n",
           "Wear study, May\n\nid,x,y\nA,1.5,-2\nB,0.25,3\nA,1e3,4\n",
           "Wear study,,\nMay,,\n,,\nid,x,y\nA,1.5,-2\nB,0.25,3\nA,1e3,4\n",
           "# one, two, three\n# more\nid,x,y\nA,1.5,-2\nB,0.25,3\nA,1e3,4\n",
           "# id,x,y\nA,1.5,-2\nB,0.25,3\nA,1e3,4\n",
       }) {
    cases.emplace_back(content, "id: <A> <B> <A> | x: 1.5 0.25 1000 | y: -2 3 4");
  }
  check_tables(cases);
}

TEST_CASE("A column with no name is called by its position") {
  check_tables({
      {"1 2.5  \n3 4  \n", "V1: 1 3 | V2: 2.5 4"},
      {"1,5 2,5\n3,5 4,5\n", "V1: 1.5 3.5 | V2: 2.5 4.5"},
      {"1,5;2,5\n3,5;4,5\n", "V1: 1.5 3.5 | V2: 2.5 4.5"},
      {"1, 2\n3, 4\n", "V1: 1 3 | V2: 2 4"},
      {"112 \n98 \n", "V1: 112 98"},
      {"#1,NA,2\n#2,5,3\n", "V1: <#1> <#2> | V2: _ 5 | V3: 2 3"},
      {",x\n0,7\n1,8\n", "V1: 0 1 | x: 7 8"},
      {",0,1\n0,7,8\n", "V1: 0 | 0: 7 | 1: 8"},
  });
}

TEST_CASE("Cells take their usual meanings", "[ranks]") {
  check_tables({
      {"i,x\n1,\n2,NA\n3,nan\n4,N/A\n5,null\n6,#N/A\n7,-\n8,None\n9,2\n",
       "i: 1 2 3 4 5 6 7 8 9 | x: _ _ _ _ _ _ _ _ 2"},
      {"i,x\n1,TRUE\n2,false\n3,1\n", "i: 1 2 3 | x: 1 0 1"},
      {"i,coolant\n1,none\n2,mist\n3,NA\n4,flood\n5,07\n",
       "i: 1 2 3 4 5 | coolant: <none> <mist> _ <flood> <07>"},
      {"i,x\n1,\"a, \"\"b\"\"\"\n2,5\" mill\n3,\xC2\xB5m\n",
       "i: 1 2 3 | x: <a, \"b\"> <5\" mill> <\xC2\xB5m>"},
      {"i,day\n1,01.02.2024\n2,2024-02-02 10:00\n", "i: 1 2 | day: <01.02.2024> <2024-02-02 10:00>"},
      {"i,x\n1,4 flutes\n2,5A\n", "i: 1 2 | x: <4 flutes> <5A>"},
      {"x;y\n1,500;0,5\n", "x: 1.5 | y: 0.5"},
      {"Tool wear\n1\n\"\"\n2\n", "Tool wear: 1 _ 2"},
  });
  check_tables({{"x\n1\n1.50\nNA\n", "x: <1> <1.50> _"}}, ColumnKind::text);
}

TEST_CASE("Distinct identifiers stay distinct", "[ranks]") {
  check_tables(
      {
          {"id\n10\n9\nNA\n1.5\n", "id: 10 9 _ 1.5"},
          {"id\n1.0\n2.0\n", "id: 1 2"},
          {"id\n007\n7\n", "id: <007> <7>"},
          {"id\n1.1\n1.10\n", "id: <1.1> <1.10>"},
          {"id\n3\n3.0\n", "id: 3 3"},
          {"id\n1\n2\n2b\n", "id: <1> <2> <2b>"},
          {"id\n1234567890123456789\n1234567890123456788\n",
           "id: <1234567890123456789> <1234567890123456788>"},
      },
      ColumnKind::identifier);
}

TEST_CASE("A doubtful cell is refused with its place", "[ranks]") {
  check_refusals({
      {"x,y\n1,oops\n2,3\n4,5\n", "t.csv, line 2, column \"y\": \"oops\" is not a number."},
      {"1,oops\n2,3\n4,5\n", "t.csv, line 1, column 2: \"oops\" is not a number"},
      {"x,y\n1,2\n\n2,true\n4,5\n", "line 4, column \"y\": \"true\" is not a number"},
      {"x,y\n1,2\n2,-Inf\n", "line 3, column \"y\": \"-Inf\" is infinite"},
      {"x,y\n1,1e999\n", "line 2, column \"y\": \"1e999\" is infinite"},
      {"x,y\n1,\"1,234.5\"\n2,\"2,000.25\"\n", "line 2, column \"y\": \"1,234.5\" is not a plain number"},
      {"x,y\n1,5%\n2,6%\n", "line 2, column \"y\": \"5%\" is not a plain number"},
      {"x;y\n1;12,4 A\n2;13 A\n", "line 2, column \"y\": \"12,4 A\" is not a number."},
      {"x;y\n0,5;1.234\n", "line 2, column \"y\": \"1.234\" could have a thousands separator"},
      {"x;y\n1;1.234\n", "line 2, column \"y\": \"1.234\" could have a thousands separator"},
      {"x\ty\n1\t1,234\n", "line 2, column \"y\": \"1,234\" could have a thousands separator"},
      {"x,y\n1,a\n2,Z\xFCrich\n", "line 3, column \"y\": \"Z\\xFCrich\" is not UTF-8"},
      {"x,y\n1,a\n2,\xED\xA0\x80\n", "line 3, column \"y\": \"\\xED\\xA0\\x80\" is not UTF-8"},
  });
  check_refusals({{"x,y\n1,a\n2,b\n", "line 2, column \"y\": \"a\" is not a number"}}, ColumnKind::number);
}

TEST_CASE("A doubtful file is refused with its cause", "[ranks]") {
  check_refusals({
      {"x,y\n1,2\n3\n5,6\n", "t.csv, line 3: 1 cell, but the table has 2 columns"},
      {"x,y\n1,2\n3,4,5\n5,6\n", "t.csv, line 3: 3 cells, but the table has 2 columns"},
      {"x,y\n1,2\n3,4\n5", "line 4: 1 cell, but the table has 2 columns. The last line seems cut off"},
      {"x,y\n1,2,3\n4,5,6\n", "line 2: 3 cells, but line 1 has 2"},
      {"1,2\n1,2,3\n4,5,6\n", "line 2: 3 cells, but line 1 has 2"},
      {"wear\n1,5\n2,5\n", "line 2: 2 cells, but line 1 has 1"},
      {"x,y\na,1\nb,2\nTotal,3\n\n", "line 4: the last row starts with \"Total\""},
      {"0,1,2\n5,6,7\n", "line 1: 0, 1, 2 ... could be a header or a row"},
      {"x,y\n1,a\n2,\"b\nc\"\n3,d\n", "line 3: a quote is not closed"},
      {"x,y\n1,\"a\"b\n", "line 2: text follows a closing quote"},
      {"# note\nx,y,x\n1,2,3\n", "line 2: two columns are named \"x\""},
      {"x,\xB5m\n1,2\n", "line 1: the column name \"\\xB5m\" is not UTF-8"},
      {"x,y\r1,2\r", "carriage return"},
      {"\xFF\xFEx", "UTF-16"},
      {"\x1F\x8B\x08", "gzip"},
      {std::string("x\0y", 3), "binary"},
      {"", "t.csv is empty"},
      {"\n# note\n", "no header and no rows"},
      {"x,y\n\n", "no rows"},
  });
}

TEST_CASE("An overlong line is refused with its number", "[ranks]") {
  std::string content = "x\n";
  for (int row = 0; row < 2000; ++row) content += "1\n";
  check_refusals(
      {{content + std::string(std::size_t{17} << 20, '1') + "\n2\n", "line 2002: the line is longer"}});
}

}  // namespace
}  // namespace wearcast::test
