cmake_minimum_required(VERSION 3.22)
project(wearcast_examples LANGUAGES CXX)

find_package(wearcast 0.2 REQUIRED)
foreach(example train_and_score predict_wear)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE wearcast::api)
endforeach()
