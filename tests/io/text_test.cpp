#include "io/reading.hpp"

namespace wearcast::test {
namespace {

constexpr ColumnKind kAnyKind = ColumnKind::inferred;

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
           "id,x,y\rA,1.5,-2\rB,0.25,3\rA,1e3,4\r",
           "id,x,y\r\r\nA,1.5,-2\rB,0.25,3\nA,1e3,4\r\n\x1A",
           "id,x,y\n,-,-\nA,1.5,-2\nB,0.25,3\nA,1e3,4\n",
           "id x y\n== ---- -\nA 1.5 -2\nB 0.25 3\nA 1e3 4\n",
           "id,x,y\n,mm,kN\nA,1.5,-2\nB,0.25,3\nA,1e3,4\n",
           "Wear study;;\nid;x;y\n[-];[furlong];(m/s^2)\n\nA;1,5;-2\nB;0,25;3\nA;1 000;4\n",
           "Operator;Ann;\nMachine;5;\nid;x;y\nA;1,5;\u22122\nB;0,25;3\nA;1.000,0;4\n",
           "A;1\nB;2\nC;3\nD;4\nE;5\n\nid;x;y\nA;1,5;-2\nB;0,25;3\nA;1000;4\n",
           "id,x,y\nA,\"1,5\",-2\nB,\"0,25\",3\nA,1000,4\n",
           "id,x,y\nA,1.5,-2\n# restarted\n\xEF\xBB\xBFid,x,y\nB,0.25,3\nid,x,y\nA,\"1,000.0\",4\n",
           "# id x y\n# - mm N\nA 1.5 -2\nB 0.25 3\nA 1e3 4\n",
           "id\xC2\xA0,x,y\nA,1.5\xC2\xA0,-2\nB,0.25,3\nA,1e3,4\n",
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
      {"\"x\" \"y\"\n\"1\" 5 6\n\"2\" 7 8\n", "V1: 1 2 | x: 5 7 | y: 6 8"},
      {"x,x,x.1,,V4\n1,2,3,4,5\n", "x: 1 | x.2: 2 | x.1: 3 | V4.1: 4 | V4: 5"},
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
      {"i,day\n1,01.02.2024\n2,2024-02-02 10:00\n", "i: 1 2 | day: 2024-02-01 00:00:00 2024-02-02 10:00:00"},
      {"a,b,c,d,e\nYes,WAHR,on,Y,N\nno,falsch,0,Y,T\nYES,1,1,Y,F\n",
       "a: 1 0 1 | b: 1 0 1 | c: 1 0 1 | d: <Y> <Y> <Y> | e: <N> <T> <F>"},
      {"i,x\n1,\"a\r\n\r\n2,b\"\n3,c\n", "i: 1 3 | x: <a\n\n2,b> <c>"},
      {"\"Force\n[N]\",x\n1,2\n", "Force [N]: 1 | x: 2"},
      {"id,x\n12345678901234567890,1e20\n12345678901234567891,007\n",
       "id: <12345678901234567890> <12345678901234567891> | x: 1e+20 7"},
      {"wear\n1,5\n2\n3,25\n", "wear: 1.5 2 3.25"},
      {"Wear study\n\nwear\n1\n2\n", "wear: 1 2"},
      {"t;x\n\n[s];[N]\n0;1,5\n", "t: 0 | x: 1.5"},
      {"1 8:00\n2 9:30\n3 10:15\n", "V1: 1 2 3 | V2: <8:00> <9:30> <10:15>"},
      {"wear\nmm\n1\n2\n", "wear: 1 2"},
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
      {"tool,y\nA,oops\nB,3\nC,5\n", "line 2, column \"y\": \"oops\" is not a number."},
      {"tool,y\nA,m\nB,3\nC,5\n", "line 2, column \"y\": \"m\" is not a number."},
      {"x,y\n1,2.5\n2,no\n4,5\n", "line 3, column \"y\": \"no\" is not a number."},
      {"x,y\n1,2.5\n2,01.05.2024\n4,5\n", "line 3, column \"y\": \"01.05.2024\" is not a number."},
      {"t,y\n\"a\nb\nc\",1\nd,2\ne,oops\n", "line 6, column \"y\""},
      {"1,oops\n2,3\n4,5\n", "t.csv, line 1, column 2: \"oops\" is not a number"},
      {"x,y\n1,2\n\n2,true\n4,5\n", "line 4, column \"y\": \"true\" is not a number"},
      {"x,y\n1,2\n2,-Inf\n", "line 3, column \"y\": \"-Inf\" is infinite"},
      {"x,y\n1,1e999\n", "line 2, column \"y\": \"1e999\" is infinite"},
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
      {"wear\n1,5\n2,5\n", "line 2: \"1,5\" could be one number or two. Add --decimal comma"},
      {"x,y\nfirst,second\n1,2\n",
       "add --header units if the line holds units, --skip 1 if it is the header"},
      {"Stahl;n\n1.2379;1.500\n1.4301;980\nC45;980\n",
       "line 2, column \"n\": \"1.500\" could have a thousands"},
      {"tool\trpm\nA\t1.500\nA\t980\n", "line 2, column \"rpm\": \"1.500\" could have a thousands"},
      {"tool,force\n\nA,OVER\nA,1.5\nB,1.6\n", "line 3, column \"force\": \"OVER\" is not a number"},
      {"tool,force,\nA,ERR,x\nA,1.6,x\nA,1.7,y\n", "line 2, column \"force\": \"ERR\" is not a number"},
      {"tool,100,200\nA,1.5,2.5\nB,1.5,3.5\n", "line 1: whole numbers above fractions"},
      {"t;y\nA;1\nB;2\nSumme;3\n", "seems to be a summary"},
      {"x,y\n1,0.5\n2,#DIV/0!\n3,#DIV/0!\n4,#DIV/0!\n", "line 3, column \"y\": \"#DIV/0!\" is not a number"},
      {"#T1,10.5\nT3,12.5\n", "line 1: it starts with # and could be a comment or a row"},
      {"A,,\nB,1,2\n", "line 1: it has no numbers, and no names for them"},
      {"x,y\na,1\nb,2\nTotal,3\n\n", "line 4: the last row starts with \"Total\""},
      {"0,1,2\n5,6,7\n", "line 1: 0, 1, 2 ... could be a header or a row"},
      {"x,y\n1,a\n2,\"b\n3,d\n", "line 3: a quote is not closed"},
      {"x,y\n1,\"a\"b\n", "line 2: text follows a closing quote"},
      {"x,\xB5m\n1,2\n", "line 1: the column name \"\\xB5m\" is not UTF-8"},
      {"MATLAB 5.0 MAT-file, Platform", "cut off or not a MATLAB file"},
      {"\xD0\xCF\x11\xE0", "Save it as .xlsx"},
      {"\xFF\xFEx", "line 1: the text is cut off in a character of UTF-16LE"},
      {"\x1F\x8B\x08", "gzip"},
      {std::string("x\0y", 3), "binary"},
      {"", "t.csv is empty"},
      {"\n# note\n", "no header and no rows"},
      {"x,y\n\n", "no rows"},
  });
}

TEST_CASE("Options settle what a file leaves open", "[ranks]") {
  check_tables({{"wear\n1,5\n2,5\n", "wear: 1.5 2.5"}, {"x;y\n1.500;2,000\n", "x: 1500 | y: 2"}}, kAnyKind,
               {.decimal_mark = ','});
  check_tables({{"x;y\n1.500;2,000\n", "x: 1.5 | y: 2000"}}, kAnyKind, {.decimal_mark = '.'});
  check_tables({{"x:y,z\n1:a,b\n", "x: 1 | y,z: <a,b>"}}, kAnyKind, {.separator = ':'});
  check_tables({{"0,1,2\n5,6,7\n", "0: 5 | 1: 6 | 2: 7"},
                {"Title\nx,y\n1,2\n3,4\n", "x: 1 3 | y: 2 4"},
                {"# x,y\n1,2\n", "x: 1 | y: 2"}},
               kAnyKind, {.header = Header::names});
  check_tables({{"0,1,2\n5,6,7\n", "V1: 0 5 | V2: 1 6 | V3: 2 7"},
                {"a\nb\n", "V1: <a> <b>"},
                {"#T1,1\nT3,2\n", "V1: <#T1> <T3> | V2: 1 2"}},
               kAnyKind, {.header = Header::absent});
  check_tables({{"x,y\nfirst,second\n1,2\n", "x: 1 | y: 2"},
                {"x,y\nTS,RN\n\"\",Avg\n1,2\n3,4\n5,6\n", "x: 1 3 5 | y: 2 4 6"}},
               kAnyKind, {.header = Header::names_and_units});
  check_tables({{"t,y\nA,err\n-999,-999.0\nB,inf\nNA,2\n", "t: <A> _ <B> _ | y: _ _ _ 2"}}, kAnyKind,
               {.missing = {"ERR", "-999", "inf"}});
  check_tables({{"t,y\nNA,1\nEU,\n", "t: <NA> <EU> | y: 1 _"}}, kAnyKind, {.missing = {""}});
  check_tables({{"t,y\n1,1\n2,2\n2b,3\n", "t: <1> <2> <2b> | y: 1 2 3"}}, kAnyKind, {.text = {" T "}});
  check_tables({{"\xB5m,y\n\x80,1\n", "\xC2\xB5m: <\xE2\x82\xAC> | y: 1"},
                {"\xEF\xBB\xBF\xC2\xB5m\n1\n", "\xC2\xB5m: 1"}},
               kAnyKind, {.encoding = "windows-1252"});
  check_refusals({{"x\n1\n\x81\n", "line 3: the text is not valid windows-1252"}}, kAnyKind,
                 {.encoding = "windows-1252"});
  check_refusals({{"x\n1\n", "There is no encoding \"klingon\""}}, kAnyKind, {.encoding = "klingon"});
}

TEST_CASE("A decimal comma far down settles the rows above it", "[ranks]") {
  const ScratchFolder folder;
  for (const char separator : {';', '\t'}) {
    std::string content = fmt::format("x{0}y\n1,500{0}1\n", separator);
    for (int row = 0; row < 3000; ++row) content += fmt::format("2{}3\n", separator);
    CHECK(cells_of(read_all({folder.write("t.csv", content + fmt::format("2{}0,25\n", separator))})
                       .columns[0])[0] == "1.5");
  }
}

TEST_CASE("A last line that a logger cut short is reported", "[ranks]") {
  std::string content = "i,x\n";
  for (int row = 0; row < 20; ++row) content += "1,2.500\n";
  check_refusals({{content + "2,2.5", "line 22: it ends in \"2.5\", where other lines have 3 decimals"},
                  {content + "2,", "seems cut off"}});
  const ScratchFolder folder;
  Texts remarks;
  const ReadOptions options{.remark = [&](const Warning& warning) { remarks.push_back(warning.text); }};
  read_all({folder.write("whole.csv", content + "2,2.5\n")}, kAnyKind, options);
  CHECK(remarks.empty());
  read_all({folder.write("open.csv", "i,x\n1,25\n2,2")}, kAnyKind, options);
  REQUIRE(remarks.size() == 1);
  CHECK_THAT(remarks[0], mentions("open.csv, line 3: the last line has no line break"));
}

TEST_CASE("Too many columns are refused") {
  std::string line;
  for (std::size_t column = 0; column < kMostColumns; ++column) line += "1,";
  check_refusals({{line + "1\n", "line 1: there are more than the limit of 20,000 columns"}});
}

TEST_CASE("An overlong line is refused with its number", "[ranks]") {
  std::string content = "x\n";
  for (int row = 0; row < 2000; ++row) content += "1\n";
  check_refusals(
      {{content + std::string(std::size_t{17} << 20, '1') + "\n2\n", "line 2002: the line is longer"}});
}

TEST_CASE("Options that cannot be used are refused", "[ranks]") {
  check_refusals({{"a\n1\n", "--skip must not be negative"}}, ColumnKind::inferred, {.skip = -1});
  check_refusals({{"a\n1\n", "--decimal takes"}}, ColumnKind::inferred, {.decimal_mark = ';'});
  for (const char separator : {'.', '-', '"', 'e', '1', '\n'})
    check_refusals({{"a\n1\n", "--separator takes"}}, ColumnKind::inferred, {.separator = separator});
}

TEST_CASE("A skip of 0 overrides that of the training data", "[ranks]") {
  const SavedReading trained{.skip = 1, .skips_rows = true, .columns = {"V1"}};
  check_tables({{"5,6\n5,7\n", "V1: 5 | V2: 7"}}, ColumnKind::inferred, {.trained = trained});
  check_tables({{"5,6\n5,7\n", "V1: 5 5 | V2: 6 7"}}, ColumnKind::inferred, {.skip = 0, .trained = trained});
}

}  // namespace
}  // namespace wearcast::test
